#include "checkpoint/session.h"

#include <stdarg.h>
#include <stdio.h>

enum {
    LONGEST_NAME = 255
};

static pthread_mutex_t hdf5_lock = PTHREAD_MUTEX_INITIALIZER;

void uni20__session_init(uni20__session *session, uni20_checkpoint *checkpoint)
{
    *session =
        (uni20__session){.checkpoint = checkpoint, .call = uni20__current_call(), .began = true};
}

static uni20_status name_check(const char *name)
{
    if (!name)
        return uni20__fail_null("name");
    const size_t length = strnlen(name, LONGEST_NAME + 1);
    if (length == 0 || length > LONGEST_NAME)
        return uni20__fail(UNI20_ERROR_INVALID_ARGUMENT, "name must have 1 to %d bytes",
                           LONGEST_NAME);
    for (size_t i = 0; i < length; ++i)
        if ((unsigned char)name[i] < ' ' || name[i] == 0x7f)
            return uni20__fail(UNI20_ERROR_INVALID_ARGUMENT,
                               "name is \"%s\", which has a control character",
                               uni20__printable(name).text);
    return UNI20_OK;
}

uni20_status uni20__session_begin(uni20__session *session, const char *call,
                                  uni20_checkpoint *checkpoint, uni20__checkpoint_state state,
                                  const char *name)
{
    *session = (uni20__session){.began = false};
    uni20_status status = uni20__enter(call);
    if (status)
        return status;
    if (!checkpoint)
        return uni20__fail_null("checkpoint");
    if (checkpoint->state == UNI20__CLOSED)
        return uni20__fail(UNI20_ERROR_STALE, "checkpoint was closed");
    if (checkpoint->state != state)
        return uni20__fail(UNI20_ERROR_INVALID_ARGUMENT, "%s %s", checkpoint->path.text,
                           checkpoint->state == UNI20__READING ? "is open only for reading"
                           : checkpoint->state == UNI20__WRITING
                               ? "is open only for writing"
                               : "can only be closed after a commit");
    if ((status = name_check(name)))
        return status;
    uni20__session_init(session, checkpoint);
    session->name = name;
    return UNI20_OK;
}

/* HDF5 keeps a printer of either of two types, and refuses to give one as the other. */
void uni20__session_enter(uni20__session *session)
{
    pthread_mutex_lock(&hdf5_lock);
    session->inside = true;
    session->errors = H5Eget_current_stack();
    (void)H5Eauto_is_v2(H5E_DEFAULT, &session->has_new_printer);
#ifndef H5_NO_DEPRECATED_SYMBOLS
    if (!session->has_new_printer) {
        (void)H5Eget_auto1(&session->old_printer, &session->printer_data);
        (void)H5Eset_auto1(NULL, NULL);
        return;
    }
#endif
    (void)H5Eget_auto2(H5E_DEFAULT, &session->printer, &session->printer_data);
    (void)H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
}

void uni20__session_leave(uni20__session *session)
{
    if (session->has_new_printer)
        (void)H5Eset_auto2(H5E_DEFAULT, session->printer, session->printer_data);
#ifndef H5_NO_DEPRECATED_SYMBOLS
    else
        (void)H5Eset_auto1(session->old_printer, session->printer_data);
#endif
    (void)H5Eset_current_stack(session->errors);
    session->inside = false;
    pthread_mutex_unlock(&hdf5_lock);
}

uni20_status uni20__session_fail(uni20__session *session, uni20_status status, const char *format,
                                 ...)
{
    if (session->status)
        return session->status;
    char text[UNI20__MESSAGE_SIZE / 2];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    (void)uni20__enter(session->call);
    const char *path = session->checkpoint->path.text;
    if (session->name)
        uni20__set_message("\"%.80s%s%s\" in %s %s", session->name, session->part ? "/" : "",
                           session->part ? session->part : "", path, text);
    else
        uni20__set_message("%s %s", path, text);
    return session->status = status;
}

uni20_status uni20__session_fail_system(uni20__session *session, const char *what, int error)
{
    char reason[100];
    return uni20__session_fail(session, UNI20_ERROR_IO, "%s: %s", what,
                               strerror_r(error, reason, sizeof reason));
}

typedef struct cause {
    uni20__label text;
    bool foreign, truncated, out_of_memory;
} cause;

/* The walk starts at the innermost error, which says the most. */
static herr_t note_cause(unsigned depth, const H5E_error2_t *error, void *context)
{
    cause *found = context;
    if (depth == 0 && error->desc) {
        found->text = uni20__printable(error->desc);
        found->out_of_memory = error->maj_num == H5E_RESOURCE && error->min_num == H5E_NOSPACE;
    }
    found->foreign |= error->min_num == H5E_NOTHDF5;
    found->truncated |= error->min_num == H5E_TRUNCATED;
    return 0;
}

int64_t uni20__h5(uni20__session *session, int64_t result)
{
    uni20_checkpoint *checkpoint = session->checkpoint;
    const bool reading = checkpoint->state == UNI20__READING;
    if (checkpoint->disk.error)
        uni20__session_fail_system(session, reading ? "cannot be read" : "cannot be written",
                                   checkpoint->disk.error);
    if (reading)
        checkpoint->disk.error = 0;
    if (result >= 0 || session->status)
        return result;
    cause found = {.text = {"no reason is given"}};
    (void)H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, note_cause, &found);
    if (session->left_the_file)
        uni20__session_fail(session, UNI20_ERROR_BAD_FILE, "is behind a link to another file");
    else if (found.foreign)
        uni20__session_fail(session, UNI20_ERROR_BAD_FILE, "is not an HDF5 file");
    else if (found.out_of_memory)
        uni20__session_fail(session, UNI20_ERROR_OUT_OF_MEMORY, "needs more memory (HDF5: %s)",
                            found.text.text);
    else
        uni20__session_fail(session, reading ? UNI20_ERROR_BAD_FILE : UNI20_ERROR_IO,
                            "%s (HDF5: %s)",
                            !reading          ? "cannot be written"
                            : found.truncated ? "is truncated"
                                              : "is damaged, truncated or from a later HDF5",
                            found.text.text);
    return result;
}

hid_t uni20__hold(uni20__session *session, hid_t id)
{
    if (uni20__h5(session, id) >= 0)
        session->ids[session->id_count++] = id;
    return id;
}

void uni20__release_since(uni20__session *session, int mark)
{
    while (session->id_count > mark)
        uni20__h5(session, H5Idec_ref(session->ids[--session->id_count]));
}

uni20_status uni20__session_end(uni20__session *session, uni20_status status)
{
    if (!session->began)
        return status;
    if (!session->status)
        session->status = status;
    if (!session->inside && session->id_count > 0)
        uni20__session_enter(session);
    if (session->inside) {
        uni20__release_since(session, 0);
        uni20__filters_finish(session);
        uni20__session_leave(session);
    }
    if (session->has_written && !session->checkpoint->spoiled)
        session->checkpoint->spoiled = session->status;
    return session->status;
}
