/* Runs a stage on matrices that lie in one arena, with guards behind its workspace. */
#ifndef TESTS_STAGES_BED_H
#define TESTS_STAGES_BED_H

#include "ops/common/op.h"
#include "tests/support/numbers.h"

typedef struct bed {
    uni20__op op;
    arena matrices, room;
    int64_t room_bytes;
    char *data, *workspace; /* the arenas' addresses on the device */
} bed;

/* Uploads the arena's mirror, and leases the arena and a workspace of `room_bytes` through the op.
 */
void bed_begin(bed *made, rng *random, const arena *matrices, int64_t room_bytes);

/* Ends the op, checks the stage's status and the guards, and gives the arena's bytes. Free them. */
char *bed_end(bed *of, uni20_status status);

#endif
