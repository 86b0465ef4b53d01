#include "bed.h"

#include <stdlib.h>
#include <string.h>

#include <uni20/copy.h>

#include "tests/support/fixture.h"

enum {
    GUARDS = 1024
};

static char *claim(uni20__op *op, const arena *of)
{
    uni20__placed placed = {0};
    CHECK_OK(uni20__place_output(&placed, &of->whole, of->whole.dtype, "an arena"));
    uni20__op_writes(op, &placed);
    return placed.data;
}

static char *download(const arena *of)
{
    char *bytes = test_allocate(view_bytes(&of->whole));
    CHECK_OK(uni20_download(of->stream, bytes, of->whole));
    return bytes;
}

void bed_begin(bed *made, rng *random, const arena *matrices, int64_t room_bytes)
{
    made->matrices = *matrices;
    made->room = arena_create(random, matrices->stream, UNI20_F32, room_bytes / 4 + GUARDS);
    made->room_bytes = room_bytes;
    CHECK_OK(uni20_upload(matrices->stream, matrices->whole, matrices->mirror));
    CHECK_OK(uni20__op_begin(&made->op, "a stage", matrices->stream));
    made->data = claim(&made->op, &made->matrices);
    made->workspace = claim(&made->op, &made->room);
    CHECK_OK(uni20__op_lease(&made->op));
}

char *bed_end(bed *of, uni20_status status)
{
    CHECK_OK(uni20__op_end(&of->op, status));
    char *room = download(&of->room);
    CHECK(memcmp(room + of->room_bytes, of->room.mirror + of->room_bytes,
                 view_bytes(&of->room.whole) - (size_t)of->room_bytes) == 0);
    free(room);
    arena_destroy(&of->room);
    return download(&of->matrices);
}
