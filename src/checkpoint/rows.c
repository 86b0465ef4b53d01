#include "checkpoint/rows.h"

#include "base/memory.h"
#include "tensor/layout.h"

enum {
    BATCH_NUMBERS = 1 << 17
};

static uni20_status prepare(uni20__rows *of)
{
    const uni20__array *array = &of->array;
    of->width = array->rank == 2 ? array->extents[1] : 1;
    of->rows = array->rank > 0 ? array->extents[0] : 1;
    of->room = of->rows < BATCH_NUMBERS / of->width ? of->rows : BATCH_NUMBERS / of->width;
    of->batch = uni20__malloc((size_t)(of->room * of->width + 1), sizeof *of->batch);
    return of->session->status = of->batch ? UNI20_OK : UNI20_ERROR_OUT_OF_MEMORY;
}

uni20_status uni20__rows_create(uni20__rows *made, uni20__session *session, hid_t group,
                                const char *name, int rank, int64_t rows, int64_t width)
{
    *made = (uni20__rows){.session = session, .mark = session->id_count};
    if (session->status || uni20__array_create(&made->array, session, group, name, UNI20__INTEGERS,
                                               rank, (int64_t[]){rows, width}))
        return session->status;
    return prepare(made);
}

uni20_status uni20__rows_open(uni20__rows *made, uni20__session *session, hid_t group,
                              const char *name, int rank, int64_t rows, int64_t most_rows,
                              int64_t width)
{
    *made = (uni20__rows){.session = session, .mark = session->id_count};
    if (session->status)
        return session->status;
    session->part = name;
    const uni20__array *array = &made->array;
    const hid_t object = uni20__object_open(session, group, name, UNI20_ERROR_BAD_FILE);
    if (uni20__array_open(&made->array, session, object, true, UNI20_ERROR_BAD_FILE))
        return session->status;
    const int64_t found = array->rank > 0 ? array->extents[0] : 1;
    const int64_t wanted[] = {rows != UNI20__ANY_COUNT ? rows
                              : found < most_rows      ? found
                                                       : most_rows,
                              width};
    if (array->rank != rank || memcmp(array->extents, wanted, (size_t)rank * sizeof *wanted) != 0)
        return uni20__session_fail(session, UNI20_ERROR_BAD_FILE,
                                   "has the extents %s, but the rest of the tensor needs %s",
                                   UNI20__TUPLE(array->rank, array->extents),
                                   UNI20__TUPLE(rank, wanted));
    return prepare(made);
}

static uni20_status move_batch(const uni20__rows *of, int64_t first)
{
    const int64_t rows = of->rows - first < of->room ? of->rows - first : of->room;
    return uni20__array_move(&of->array, of->session, (int64_t[]){first, 0},
                             (int64_t[]){rows, of->width}, of->batch);
}

void uni20__rows_put(uni20__rows *to, const int64_t *row)
{
    if (to->session->status)
        return;
    const int64_t place = to->next++ % to->room;
    memcpy(to->batch + place * to->width, row, (size_t)to->width * sizeof *row);
    if (place + 1 == to->room || to->next == to->rows)
        (void)move_batch(to, to->next - place - 1);
}

const int64_t *uni20__rows_get(uni20__rows *from)
{
    if (from->session->status || from->next == from->rows)
        return NULL;
    const int64_t place = from->next++ % from->room;
    return place == 0 && move_batch(from, from->next - 1) ? NULL
                                                          : from->batch + place * from->width;
}

uni20_status uni20__rows_finish(uni20__rows *of)
{
    uni20__free(of->batch);
    uni20__release_since(of->session, of->mark);
    of->session->part = NULL;
    return of->session->status;
}
