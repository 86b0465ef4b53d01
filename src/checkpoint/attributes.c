/* Attributes: one integer, real number or text each. */
#include <stdio.h>

#include "checkpoint/session.h"

static void write_value(uni20__session *session, hid_t object, const char *name, hid_t file_type,
                        hid_t memory_type, const void *value)
{
    const int mark = session->id_count;
    session->has_written = true;
    if (uni20__h5(session, H5Aexists(object, name)) > 0)
        uni20__h5(session, H5Adelete(object, name));
    const hid_t space = uni20__hold(session, H5Screate(H5S_SCALAR));
    const hid_t options = uni20__hold(session, H5Pcreate(H5P_ATTRIBUTE_CREATE));
    uni20__h5(session, H5Pset_char_encoding(options, H5T_CSET_UTF8));
    const hid_t attribute =
        uni20__hold(session, H5Acreate2(object, name, file_type, space, options, H5P_DEFAULT));
    uni20__h5(session, H5Awrite(attribute, memory_type, value));
    uni20__release_since(session, mark);
}

void uni20__integer_write(uni20__session *session, hid_t object, const char *name, int64_t value)
{
    write_value(session, object, name, H5T_STD_I64LE, H5T_NATIVE_INT64, &value);
}

static hid_t text_type(uni20__session *session, size_t size, H5T_cset_t encoding)
{
    const hid_t type = uni20__hold(session, H5Tcopy(H5T_C_S1));
    uni20__h5(session, H5Tset_size(type, size));
    uni20__h5(session, H5Tset_cset(type, encoding));
    return type;
}

/* A string of fixed length lies under a checksum, and one of variable length would not. */
void uni20__text_write(uni20__session *session, hid_t object, const char *name, const char *text)
{
    const hid_t type = text_type(session, strlen(text) + 1, H5T_CSET_UTF8);
    write_value(session, object, name, type, type, text);
}

/* Holds an attribute of one element, and its type. `wanted` names the classes that will do. */
static uni20_status open_value(hid_t *attribute, hid_t *type, uni20__session *session, hid_t object,
                               const char *name, unsigned classes, const char *wanted)
{
    *attribute = *type = H5I_INVALID_HID;
    if (uni20__h5(session, H5Aexists(object, name)) <= 0)
        return uni20__session_fail(session, UNI20_ERROR_NOT_FOUND,
                                   "does not exist as an attribute");
    *attribute = uni20__hold(session, H5Aopen(object, name, H5P_DEFAULT));
    *type = uni20__hold(session, H5Aget_type(*attribute));
    const hid_t space = uni20__hold(session, H5Aget_space(*attribute));
    const int64_t size = uni20__h5(session, H5Sget_simple_extent_npoints(space));
    const int64_t class = uni20__h5(session, H5Tget_class(*type));
    if (session->status || size != 1 || !(classes >> class & 1))
        return uni20__session_fail(session, UNI20_ERROR_DTYPE, "is not %s", wanted);
    return UNI20_OK;
}

uni20_status uni20__integer_read(int64_t *value, uni20__session *session, hid_t object,
                                 const char *name)
{
    hid_t attribute, type;
    if (open_value(&attribute, &type, session, object, name, 1U << H5T_INTEGER, "one integer"))
        return session->status;
    const bool has_sign = uni20__h5(session, H5Tget_sign(type)) != H5T_SGN_NONE;
    int64_t found = 0;
    uni20__h5(session, H5Aread(attribute, has_sign ? H5T_NATIVE_INT64 : H5T_NATIVE_UINT64, &found));
    if (H5Tget_size(type) > sizeof found || (!has_sign && found < 0))
        uni20__session_fail(session, UNI20_ERROR_OVERFLOW, "does not fit in an int64_t");
    if (!session->status)
        *value = found;
    return session->status;
}

uni20_status uni20__text_read(uni20_checkpoint_text *text, uni20__session *session, hid_t object,
                              const char *name)
{
    hid_t attribute, type;
    if (open_value(&attribute, &type, session, object, name, 1U << H5T_STRING, "one text"))
        return session->status;
    /* The one more byte tells of a text that is too long. */
    char fixed[sizeof text->text + 1] = "", *variable = NULL;
    const bool varies = uni20__h5(session, H5Tis_variable_str(type));
    const hid_t wanted =
        text_type(session, varies ? H5T_VARIABLE : sizeof fixed, H5Tget_cset(type));
    uni20__h5(session, H5Aread(attribute, wanted, varies ? (void *)&variable : fixed));
    const char *found = variable ? variable : fixed;
    if (strlen(found) >= sizeof text->text)
        uni20__session_fail(session, UNI20_ERROR_OVERFLOW, "has more than %zu bytes",
                            sizeof text->text - 1);
    if (!session->status)
        memcpy(text->text, found, strlen(found) + 1);
    H5free_memory(variable);
    return session->status;
}

static uni20_status begin_to_set(uni20__session *session, const char *call,
                                 uni20_checkpoint *checkpoint, const char *name)
{
    const uni20_status status =
        uni20__session_begin(session, call, checkpoint, UNI20__WRITING, name);
    if (status)
        return status;
    if (strncmp(name, "uni20", strlen("uni20")) == 0)
        return uni20__fail(UNI20_ERROR_INVALID_ARGUMENT,
                           "name is \"%s\", but those that begin with \"uni20\" are reserved",
                           name);
    uni20__session_enter(session);
    return UNI20_OK;
}

uni20_status uni20_checkpoint_set_integer(uni20_checkpoint *checkpoint, const char *name,
                                          int64_t value)
{
    uni20__session session;
    const uni20_status status = begin_to_set(&session, __func__, checkpoint, name);
    if (!status)
        uni20__integer_write(&session, checkpoint->file, name, value);
    return uni20__session_end(&session, status);
}

uni20_status uni20_checkpoint_set_real(uni20_checkpoint *checkpoint, const char *name, double value)
{
    uni20__session session;
    const uni20_status status = begin_to_set(&session, __func__, checkpoint, name);
    if (!status)
        write_value(&session, checkpoint->file, name, H5T_IEEE_F64LE, H5T_NATIVE_DOUBLE, &value);
    return uni20__session_end(&session, status);
}

uni20_status uni20_checkpoint_set_text(uni20_checkpoint *checkpoint, const char *name,
                                       const char *text)
{
    const size_t room = sizeof(uni20_checkpoint_text);
    uni20__session session;
    uni20_status status = begin_to_set(&session, __func__, checkpoint, name);
    if (!status && !text)
        status = uni20__fail_null("text");
    if (!status && strnlen(text, room) == room)
        status = uni20__fail(UNI20_ERROR_OVERFLOW, "text has more than %zu bytes", room - 1);
    if (!status)
        uni20__text_write(&session, checkpoint->file, name, text);
    return uni20__session_end(&session, status);
}

static uni20_status begin_to_get(uni20__session *session, const char *call,
                                 uni20_checkpoint *checkpoint, const char *name, const void *output,
                                 const char *output_name)
{
    const uni20_status status =
        uni20__session_begin(session, call, checkpoint, UNI20__READING, name);
    if (status)
        return status;
    if (!output)
        return uni20__fail_null(output_name);
    uni20__session_enter(session);
    return UNI20_OK;
}

uni20_status uni20_checkpoint_get_integer(int64_t *value, uni20_checkpoint *checkpoint,
                                          const char *name)
{
    uni20__session session;
    const uni20_status status = begin_to_get(&session, __func__, checkpoint, name, value, "value");
    return uni20__session_end(
        &session, status ? status : uni20__integer_read(value, &session, checkpoint->file, name));
}

uni20_status uni20_checkpoint_get_real(double *value, uni20_checkpoint *checkpoint,
                                       const char *name)
{
    uni20__session session;
    hid_t attribute, type;
    double found = 0;
    uni20_status status = begin_to_get(&session, __func__, checkpoint, name, value, "value");
    if (!status && !open_value(&attribute, &type, &session, checkpoint->file, name,
                               1U << H5T_INTEGER | 1U << H5T_FLOAT, "one real number"))
        uni20__h5(&session, H5Aread(attribute, H5T_NATIVE_DOUBLE, &found));
    if (!status && !session.status)
        *value = found;
    return uni20__session_end(&session, status);
}

uni20_status uni20_checkpoint_get_text(uni20_checkpoint_text *text, uni20_checkpoint *checkpoint,
                                       const char *name)
{
    uni20__session session;
    const uni20_status status = begin_to_get(&session, __func__, checkpoint, name, text, "text");
    return uni20__session_end(
        &session, status ? status : uni20__text_read(text, &session, checkpoint->file, name));
}
