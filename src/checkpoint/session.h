/* A checkpoint, and one public call's use of HDF5.
 *
 * A session holds our lock, since HDF5 may not be thread-safe, and sets the thread's own HDF5
 * errors and their printing aside. It keeps its first failure, and HDF5 refuses the invalid ids
 * that come of one, so a run of HDF5 calls needs only one test at its end. It closes the ids that
 * it holds. */
#ifndef UNI20_CHECKPOINT_SESSION_H
#define UNI20_CHECKPOINT_SESSION_H

#include <limits.h>

#include <uni20/checkpoint.h>

#include "base/error.h"
#include "base/printable.h"
#include "base/table.h"
#include "checkpoint/disk.h"

/* What docs/checkpoints.md promises. A change of the layout needs the next number. */
#define UNI20__FORMAT 1
#define UNI20__FORMAT_ATTRIBUTE "uni20_format"
#define UNI20__KIND_ATTRIBUTE "uni20_kind"

typedef enum uni20__checkpoint_state {
    UNI20__CLOSED,
    UNI20__READING,
    UNI20__WRITING,
    UNI20__FINISHED /* by a commit, even one that failed */
} uni20__checkpoint_state;

struct uni20_checkpoint {
    uni20__slot slot;
    uni20__checkpoint_state state;
    uni20__label path; /* for messages */
    uni20__disk disk;
    hid_t driver, file;

    /* For writing. */
    int folder;
    char name[NAME_MAX + 1], partial_name[NAME_MAX + 1]; /* in that folder */
    bool owns_partial;
    uni20_status spoiled; /* by a call that failed after it began to write */
};

enum {
    UNI20__SESSION_IDS = 32
};

typedef struct uni20__session {
    uni20_checkpoint *checkpoint;
    const char *call;
    const char *name, *part; /* what messages speak of; either may be NULL */
    uni20_status status;
    bool began, inside;
    bool has_written;   /* so a failure spoils the file */
    bool left_the_file; /* a link tried to */
    bool decodes_lzf;
    int id_count;
    hid_t ids[UNI20__SESSION_IDS];

    /* The caller's. */
    hid_t errors;
    unsigned has_new_printer;
    H5E_auto2_t printer;
#ifndef H5_NO_DEPRECATED_SYMBOLS
    H5E_auto1_t old_printer;
#endif
    void *printer_data;
} uni20__session;

/* session.c */

/* Starts a session on a checkpoint that has been checked, within a public call. */
void uni20__session_init(uni20__session *session, uni20_checkpoint *checkpoint);

/* Enters the public call, and checks the checkpoint's state and the name. The session then still
 * has to enter HDF5. End it even if this fails. */
uni20_status uni20__session_begin(uni20__session *session, const char *call,
                                  uni20_checkpoint *checkpoint, uni20__checkpoint_state state,
                                  const char *name);

/* Leave before anything that may wait for a device or run a deleter. The ids stay open. */
void uni20__session_enter(uni20__session *session);
void uni20__session_leave(uni20__session *session);

/* Closes the ids, and gives the first failure: the session's, or else `status`. */
uni20_status uni20__session_end(uni20__session *session, uni20_status status);

/* Records a failure, unless there is one, with the path and the name before the text. Gives the
 * session's status. */
uni20_status uni20__session_fail(uni20__session *session, uni20_status status, const char *format,
                                 ...) __attribute__((format(printf, 3, 4)));

/* The same with an errno. `what` is as in "cannot be read". */
uni20_status uni20__session_fail_system(uni20__session *session, const char *what, int error);

/* Gives an HDF5 call's result. If that is negative, it records the cause. */
int64_t uni20__h5(uni20__session *session, int64_t result);

/* The same for a new id, which the session then holds. */
hid_t uni20__hold(uni20__session *session, hid_t id);

/* Closes the ids that were taken since `id_count` was `mark`. */
void uni20__release_since(uni20__session *session, int mark);

/* paths.c */

/* Holds the object at a path below `parent`. Gives a negative id after a failure, which is `absent`
 * if there is none. */
hid_t uni20__object_open(uni20__session *session, hid_t parent, const char *path,
                         uni20_status absent);

/* Refuses the session's name if it is taken, or lies inside a tensor. */
uni20_status uni20__name_check_free(uni20__session *session);

/* Holds a link creation list for a new object at any path. */
hid_t uni20__link_options(uni20__session *session);

/* attributes.c */

void uni20__integer_write(uni20__session *session, hid_t object, const char *name, int64_t value);
void uni20__text_write(uni20__session *session, hid_t object, const char *name, const char *text);
uni20_status uni20__integer_read(int64_t *value, uni20__session *session, hid_t object,
                                 const char *name);
uni20_status uni20__text_read(uni20_checkpoint_text *text, uni20__session *session, hid_t object,
                              const char *name);

/* filters.c */

/* Refuses a dataset's filters unless they can be undone without a plug-in. Gives their number. */
int uni20__filters_prepare(uni20__session *session, hid_t creation, int64_t chunk_bytes);

/* Undoes that, once the session's datasets are closed. */
void uni20__filters_finish(uni20__session *session);

#endif
