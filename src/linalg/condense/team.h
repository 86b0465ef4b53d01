/* Chooses the team of blocks for one matrix, from a model of its time. */
#ifndef UNI20_LINALG_CONDENSE_TEAM_H
#define UNI20_LINALG_CONDENSE_TEAM_H

#include "linalg/condense/task.h"

UNI20__BEGIN_DECLS

/* All that a plan depends on besides the matrices' sizes. */
typedef struct uni20__condense_setting {
    uni20__condense_form form;
    uni20_dtype dtype;
    int element_bytes;
    int processors; /* at most UNI20__CONDENSE_MOST_BLOCKS */
    int64_t shared_bytes, l2_bytes;
} uni20__condense_setting;

/* Each of these lays a task out, and sets its expected time. */

/* On a grid of at most down x across blocks. */
void uni20__team_lay_out(const uni20__condense_setting *s, uni20__condense_task *t, int down,
                         int across);

/* On the fewest blocks that keep the matrix on the chip, or on the most it may have. */
void uni20__team_choose_least(const uni20__condense_setting *s, uni20__condense_task *t);

/* On the quickest grid of at most `blocks`, if that is quicker than the one it has. */
bool uni20__team_improve(const uni20__condense_setting *s, uni20__condense_task *t, int blocks);

/* What each block needs, once the task is laid out. */
int64_t uni20__team_shared_bytes(const uni20__condense_setting *s, const uni20__condense_task *t);

/* The workspace that the team needs for its mail, and for vectors that shared memory cannot hold.
 */
int64_t uni20__team_mail_bytes(const uni20__condense_setting *s, const uni20__condense_task *t);
int64_t uni20__team_vector_bytes(const uni20__condense_setting *s, const uni20__condense_task *t);

/* The most that those two come to, for any team of an m x n matrix or a smaller one. */
int64_t uni20__team_room(const uni20__condense_setting *s, int64_t m, int64_t n);

UNI20__END_DECLS

#endif
