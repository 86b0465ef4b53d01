/* Finding objects by their paths, without leaving the file. */
#include <stdio.h>

#include "checkpoint/session.h"

/* NOLINTBEGIN(misc-unused-parameters): HDF5 sets this signature. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
static herr_t refuse_link(const char *file, const char *group, const char *other_file,
                          const char *object, unsigned *flags, hid_t access, void *session)
{
    ((uni20__session *)session)->left_the_file = true;
    return -1;
}
#pragma GCC diagnostic pop
/* NOLINTEND(misc-unused-parameters) */

/* As in HDF5, a path may begin with a slash. */
static uni20_status path_check(const char *path)
{
    for (const char *part = path + (*path == '/');; ++part) {
        const size_t length = strcspn(part, "/");
        if (length == 0 || (length <= 2 && strspn(part, ".") == length))
            return uni20__fail(UNI20_ERROR_INVALID_ARGUMENT,
                               "name is \"%s\", but no part of it may be empty, \".\" or \"..\"",
                               path);
        if (!*(part += length))
            return UNI20_OK;
    }
}

/* Holds the last object that exists along the path, and gives the rest of the path. */
static const char *follow(uni20__session *session, hid_t *reached, hid_t parent, const char *path)
{
    *reached = H5I_INVALID_HID;
    if (!session->status)
        session->status = path_check(path);
    const hid_t access = uni20__hold(session, H5Pcreate(H5P_LINK_ACCESS));
    uni20__h5(session, H5Pset_elink_cb(access, refuse_link, session));
    const int mark = session->id_count;
    *reached = uni20__hold(session, H5Oopen(parent, ".", access));
    while (!session->status && *(path += *path == '/') && H5Iget_type(*reached) == H5I_GROUP) {
        char part[NAME_MAX + 1];
        const int length = snprintf(part, sizeof part, "%.*s", (int)strcspn(path, "/"), path);
        if (uni20__h5(session, H5Aexists(*reached, UNI20__KIND_ATTRIBUTE)) &&
            session->checkpoint->state == UNI20__WRITING)
            break;
        if (uni20__h5(session, H5Lexists(*reached, part, access)) <= 0)
            break;
        const hid_t next = uni20__h5(session, H5Oopen(*reached, part, access));
        uni20__release_since(session, mark);
        *reached = uni20__hold(session, next);
        path += length;
    }
    return path;
}

hid_t uni20__object_open(uni20__session *session, hid_t parent, const char *path,
                         uni20_status absent)
{
    hid_t object;
    if (*follow(session, &object, parent, path))
        uni20__session_fail(session, absent, "does not exist");
    return session->status ? H5I_INVALID_HID : object;
}

uni20_status uni20__name_check_free(uni20__session *session)
{
    const int mark = session->id_count;
    hid_t object;
    if (!*follow(session, &object, session->checkpoint->file, session->name))
        uni20__session_fail(session, UNI20_ERROR_INVALID_ARGUMENT, "exists already");
    else if (H5Iget_type(object) != H5I_GROUP || H5Aexists(object, UNI20__KIND_ATTRIBUTE))
        uni20__session_fail(session, UNI20_ERROR_INVALID_ARGUMENT, "would lie inside a tensor");
    uni20__release_since(session, mark);
    return session->status;
}

hid_t uni20__link_options(uni20__session *session)
{
    const hid_t options = uni20__hold(session, H5Pcreate(H5P_LINK_CREATE));
    uni20__h5(session, H5Pset_create_intermediate_group(options, true));
    uni20__h5(session, H5Pset_char_encoding(options, H5T_CSET_UTF8));
    return options;
}
