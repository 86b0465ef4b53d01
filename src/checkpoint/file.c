/* Opening, committing and closing a checkpoint.
 *
 * A new file is written beside its path under one fixed name, and renamed when it is complete. So
 * what a killed run left behind is reused by the next. A lock on it keeps two writers apart. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "checkpoint/session.h"

#define PARTIAL ".uni20-partial"

static uni20__table checkpoints = UNI20__TABLE(uni20_checkpoint);

static void close_hdf5(uni20__session *session)
{
    uni20_checkpoint *checkpoint = session->checkpoint;
    if (checkpoint->file >= 0)
        uni20__h5(session, H5Fclose(checkpoint->file));
    if (checkpoint->driver >= 0)
        uni20__h5(session, H5FDunregister(checkpoint->driver));
    checkpoint->file = checkpoint->driver = H5I_INVALID_HID;
}

/* The partial file goes while we still have its lock. */
static void close_descriptors(uni20_checkpoint *checkpoint)
{
    if (checkpoint->owns_partial)
        (void)unlinkat(checkpoint->folder, checkpoint->partial_name, 0);
    if (checkpoint->disk.descriptor >= 0)
        (void)close(checkpoint->disk.descriptor);
    if (checkpoint->folder >= 0)
        (void)close(checkpoint->folder);
    checkpoint->owns_partial = false;
    checkpoint->disk.descriptor = checkpoint->folder = -1;
}

/* Nothing that goes wrong here matters, so the session starts as one that has failed already. */
static void discard(uni20_checkpoint *checkpoint)
{
    uni20__session session;
    uni20__session_init(&session, checkpoint);
    session.status = UNI20_ERROR_IO;
    checkpoint->disk.error = ECANCELED;
    uni20__session_enter(&session);
    close_hdf5(&session);
    (void)uni20__session_end(&session, UNI20_OK);
    close_descriptors(checkpoint);
    checkpoint->state = UNI20__CLOSED;
    uni20__table_give_back(&checkpoints, &checkpoint->slot);
}

/* The driver is registered for each file, since a caller may shut HDF5 down between two. */
static hid_t access_options(uni20__session *session)
{
    uni20_checkpoint *checkpoint = session->checkpoint;
    const uni20__disk *disk = &checkpoint->disk;
    checkpoint->driver = uni20__h5(session, H5FDregister(&uni20__disk_driver));
    const hid_t access = uni20__hold(session, H5Pcreate(H5P_FILE_ACCESS));
    uni20__h5(session, H5Pset_driver(access, checkpoint->driver, &disk));
    return access;
}

/* A symbolic link stays, and the file that it leads to is replaced. */
static uni20_status open_folder(uni20__session *session, const char *path)
{
    uni20_checkpoint *checkpoint = session->checkpoint;
    char real[PATH_MAX];
    if (!realpath(path, real) && snprintf(real, sizeof real, "%s", path) >= (int)sizeof real)
        return uni20__session_fail_system(session, "cannot be created", ENAMETOOLONG);
    char *slash = strrchr(real, '/'), *name = slash ? slash + 1 : real;
    if (!*name || strlen(name) + strlen(PARTIAL) > NAME_MAX)
        return uni20__session_fail_system(session, "cannot be created",
                                          *name   ? ENAMETOOLONG
                                          : *path ? EISDIR
                                                  : ENOENT);
    memcpy(checkpoint->name, name, strlen(name) + 1);
    memcpy(stpcpy(checkpoint->partial_name, name), PARTIAL, sizeof PARTIAL);
    *name = '\0';
    checkpoint->folder = open(slash ? real : ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return checkpoint->folder < 0 ? uni20__session_fail_system(session, "cannot be created", errno)
                                  : UNI20_OK;
}

/* The file that we locked may since have been renamed by the writer before us. A file system
 * without locks, as on some clusters, is used without them. */
static uni20_status claim_partial(uni20__session *session, mode_t mode)
{
    uni20_checkpoint *checkpoint = session->checkpoint;
    const int descriptor = checkpoint->disk.descriptor =
        openat(checkpoint->folder, checkpoint->partial_name,
               O_RDWR | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, mode);
    struct stat ours, named;
    if (descriptor < 0 || fstat(descriptor, &ours))
        return uni20__session_fail_system(session, "cannot be created", errno);
    if ((flock(descriptor, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK) ||
        fstatat(checkpoint->folder, checkpoint->partial_name, &named, AT_SYMLINK_NOFOLLOW) ||
        named.st_ino != ours.st_ino)
        return uni20__session_fail(session, UNI20_ERROR_BUSY,
                                   "is being written through another checkpoint");
    if (!S_ISREG(ours.st_mode) || ours.st_nlink > 1)
        return uni20__session_fail(session, UNI20_ERROR_IO,
                                   "cannot be created: its " PARTIAL " is not a plain file");
    checkpoint->owns_partial = true;
    return TEMP_FAILURE_RETRY(ftruncate(descriptor, 0))
               ? uni20__session_fail_system(session, "cannot be created", errno)
               : UNI20_OK;
}

static uni20_status begin_writing(uni20__session *session, const char *path)
{
    uni20_checkpoint *checkpoint = session->checkpoint;
    if (open_folder(session, path))
        return session->status;
    struct stat old;
    const bool replaces = !fstatat(checkpoint->folder, checkpoint->name, &old, 0);
    if (replaces && !S_ISREG(old.st_mode))
        return uni20__session_fail(session, UNI20_ERROR_IO, "is not a plain file");
    const mode_t mode = replaces ? (old.st_mode & 0777) | S_IRUSR | S_IWUSR : 0666;
    if (claim_partial(session, mode))
        return session->status;
    if (replaces)
        (void)fchmod(checkpoint->disk.descriptor, mode);

    /* HDF5 1.10's structures all have checksums. Later ones would shut older readers out. */
    uni20__session_enter(session);
    const hid_t access = access_options(session);
    uni20__h5(session, H5Pset_libver_bounds(access, H5F_LIBVER_V110, H5F_LIBVER_V110));
    if (session->status)
        return session->status;
    checkpoint->file = uni20__h5(session, H5Fcreate("/uni20", H5F_ACC_TRUNC, H5P_DEFAULT, access));
    uni20__integer_write(session, checkpoint->file, UNI20__FORMAT_ATTRIBUTE, UNI20__FORMAT);
    return session->status;
}

/* A file without a version is someone else's, whose arrays may still be loaded. */
static uni20_status format_check(uni20__session *session)
{
    const hid_t file = session->checkpoint->file;
    int64_t format = UNI20__FORMAT;
    if (uni20__h5(session, H5Aexists(file, UNI20__FORMAT_ATTRIBUTE)) > 0) {
        session->name = UNI20__FORMAT_ATTRIBUTE;
        const uni20_status status = uni20__integer_read(&format, session, file, session->name);
        if (status == UNI20_ERROR_DTYPE || status == UNI20_ERROR_OVERFLOW)
            session->status = UNI20_ERROR_BAD_FILE;
        session->name = NULL;
    }
    if (format > UNI20__FORMAT)
        uni20__session_fail(session, UNI20_ERROR_UNSUPPORTED,
                            "has format %" PRId64 ", from a newer release; this one reads up to %d",
                            format, UNI20__FORMAT);
    if (format < 1)
        uni20__session_fail(session, UNI20_ERROR_BAD_FILE,
                            "has format %" PRId64 ", which does not exist", format);
    return session->status;
}

static uni20_status begin_reading(uni20__session *session, const char *path)
{
    uni20_checkpoint *checkpoint = session->checkpoint;
    struct stat facts;
    checkpoint->disk.descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (checkpoint->disk.descriptor < 0 && errno == ENOENT)
        return uni20__session_fail(session, UNI20_ERROR_NOT_FOUND, "does not exist");
    if (checkpoint->disk.descriptor < 0 || fstat(checkpoint->disk.descriptor, &facts))
        return uni20__session_fail_system(session, "cannot be opened", errno);
    if (!S_ISREG(facts.st_mode) || facts.st_size == 0)
        return uni20__session_fail(session, UNI20_ERROR_BAD_FILE,
                                   S_ISREG(facts.st_mode) ? "is empty" : "is not a plain file");
    checkpoint->disk.size = (haddr_t)facts.st_size;
    uni20__session_enter(session);
    const hid_t access = access_options(session);
    if (session->status)
        return session->status;
    checkpoint->file = uni20__h5(session, H5Fopen("/uni20", H5F_ACC_RDONLY, access));
    return format_check(session);
}

static uni20_status begin(const char *call, uni20_checkpoint **result, const char *path,
                          uni20__checkpoint_state state)
{
    uni20_status status = uni20__enter(call);
    if (status)
        return status;
    if (!result || !path)
        return uni20__fail_null(result ? "path" : "checkpoint");
    uni20_checkpoint *checkpoint = uni20__table_take(&checkpoints);
    if (!checkpoint)
        return UNI20_ERROR_OUT_OF_MEMORY;
    UNI20__SLOT_CLEAR(checkpoint);
    checkpoint->state = state;
    checkpoint->path = uni20__printable(path);
    checkpoint->disk.descriptor = checkpoint->folder = -1;
    checkpoint->file = checkpoint->driver = H5I_INVALID_HID;
    uni20__session session;
    uni20__session_init(&session, checkpoint);
    status = uni20__session_end(
        &session, (state == UNI20__READING ? begin_reading : begin_writing)(&session, path));
    if (status)
        discard(checkpoint);
    else
        *result = checkpoint;
    return status;
}

uni20_status uni20_checkpoint_create(uni20_checkpoint **checkpoint, const char *path)
{
    return begin(__func__, checkpoint, path, UNI20__WRITING);
}

uni20_status uni20_checkpoint_open(uni20_checkpoint **checkpoint, const char *path)
{
    return begin(__func__, checkpoint, path, UNI20__READING);
}

/* The folder is flushed so that the new name outlasts a crash. Not every file system can do that.
 */
static uni20_status publish(uni20__session *session)
{
    uni20_checkpoint *checkpoint = session->checkpoint;
    if (TEMP_FAILURE_RETRY(fsync(checkpoint->disk.descriptor)))
        return uni20__session_fail_system(session, "cannot be written", errno);
    if (renameat(checkpoint->folder, checkpoint->partial_name, checkpoint->folder,
                 checkpoint->name))
        return uni20__session_fail_system(session, "cannot be replaced", errno);
    checkpoint->owns_partial = false;
    if (TEMP_FAILURE_RETRY(fsync(checkpoint->folder)) && errno != EINVAL)
        return uni20__session_fail_system(session, "was replaced, but its folder cannot be flushed",
                                          errno);
    return UNI20_OK;
}

uni20_status uni20_checkpoint_commit(uni20_checkpoint *checkpoint)
{
    uni20__session session;
    const uni20_status status =
        uni20__session_begin(&session, __func__, checkpoint, UNI20__WRITING, "/");
    if (status)
        return status;
    session.name = NULL;
    if (checkpoint->spoiled && !checkpoint->disk.error)
        uni20__session_fail(&session, checkpoint->spoiled,
                            "stays as it was, since an earlier call failed while it wrote");
    uni20__session_enter(&session);
    close_hdf5(&session);
    uni20__session_leave(&session);
    if (!session.status)
        (void)publish(&session);
    close_descriptors(checkpoint);
    checkpoint->state = UNI20__FINISHED;
    return uni20__session_end(&session, UNI20_OK);
}

uni20_status uni20_checkpoint_close(uni20_checkpoint *checkpoint)
{
    const uni20_status status = uni20__enter(__func__);
    if (status || !checkpoint)
        return status;
    if (checkpoint->state == UNI20__CLOSED)
        return uni20__fail(UNI20_ERROR_STALE, "checkpoint was closed");
    discard(checkpoint);
    return UNI20_OK;
}
