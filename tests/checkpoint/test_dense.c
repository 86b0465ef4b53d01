/* Dense tensors and attributes, there and back. */
#include <stdlib.h>
#include <string.h>

#include <uni20/uni20.h>

#include "folder.h"
#include "tests/support/fixture.h"
#include "tests/support/views.h"

static uni20_checkpoint *create(void)
{
    uni20_checkpoint *file = NULL;
    CHECK_OK(uni20_checkpoint_create(&file, test_path("x.h5")));
    return file;
}

static void reopen(uni20_checkpoint **file)
{
    CHECK_OK(uni20_checkpoint_commit(*file));
    CHECK_OK(uni20_checkpoint_close(*file));
    CHECK_OK(uni20_checkpoint_open(file, test_path("x.h5")));
}

/* Frees `wanted`. */
static void check_loads(uni20_stream *stream, uni20_checkpoint *file, const char *name,
                        uni20_order order, const uni20_tensor *like, void *wanted)
{
    uni20_tensor loaded = UNI20_EMPTY;
    void *found = test_allocate(view_bytes(like) + 1);
    if (CHECK_OK(uni20_checkpoint_load(stream, &loaded, file, name, order)) &&
        CHECK(loaded.dtype == like->dtype && loaded.rank == like->rank) &&
        CHECK(!memcmp(loaded.extents, like->extents, (size_t)like->rank * sizeof(int64_t)))) {
        CHECK(uni20_tensor_is_dense(loaded, order));
        CHECK_OK(uni20_download(stream, found, loaded));
        CHECK(!memcmp(found, wanted, view_bytes(like)));
    }
    CHECK_OK(uni20_tensor_destroy(&loaded));
    free(found);
    free(wanted);
}

TEST(any_view_comes_back_bit_for_bit)
{
    rng random = rng_start();
    uni20_stream *stream = test_stream();
    static uni20_tensor views[60];
    void *wanted[COUNT_OF(views)];
    char names[COUNT_OF(views)][32];
    uni20_checkpoint *file = create();
    for (int i = 0; i < COUNT_OF(views); ++i) {
        shape of;
        do
            of = random_shape(&random, 8000);
        while (of.rank > 32);
        arena memory;
        views[i] = random_view(&memory, &random, stream, random_dtype(&random), &of, true);
        wanted[i] = mirror_read(&memory, &views[i]);
        snprintf(names[i], sizeof *names, i % 2 ? "ψ/%d/a b" : "%d", i);
        CHECK_OK(uni20_checkpoint_save(stream, file, names[i], views[i]));
        arena_destroy(&memory);
    }
    reopen(&file);
    for (int i = 0; i < COUNT_OF(views); ++i)
        check_loads(stream, file, names[i], (uni20_order)(i / 2 % 2), &views[i], wanted[i]);
    CHECK_OK(uni20_checkpoint_close(file));
}

TEST(a_tensor_of_many_pieces_comes_back)
{
    uni20_stream *stream = test_stream();
    const uni20_tensor x = counting_tensor(stream, UNI20_F64, EXTENTS(3, 7, 70001));
    double *wanted = test_allocate(view_bytes(&x));
    for (int64_t i = 0; i < view_size(&x); ++i)
        wanted[i] = (double)i;
    uni20_checkpoint *file = create();
    CHECK_OK(uni20_checkpoint_save(stream, file, "x", x));
    reopen(&file);
    check_loads(stream, file, "/x", UNI20_COLUMN_MAJOR, &x, wanted);
    CHECK_OK(uni20_checkpoint_close(file));
}

TEST(attributes_come_back_and_keep_their_kinds)
{
    static char longest[4097];
    memset(longest, 'x', 4096);
    uni20_checkpoint *file = create();
    CHECK_OK(uni20_checkpoint_set_text(file, "sweep", "replaced by the next"));
    CHECK_OK(uni20_checkpoint_set_integer(file, "sweep", INT64_MIN));
    CHECK_OK(uni20_checkpoint_set_integer(file, "a/b", 7));
    CHECK_OK(uni20_checkpoint_set_real(file, "energy", -0.1));
    CHECK_OK(uni20_checkpoint_set_text(file, "model", "spin ½\n%s"));
    CHECK_OK(uni20_checkpoint_set_text(file, "empty", ""));
    CHECK_STATUS(uni20_checkpoint_set_text(file, "longest", longest), UNI20_ERROR_OVERFLOW);
    CHECK_OK(uni20_checkpoint_set_text(file, "longest", longest + 1));
    CHECK_FAILS(uni20_checkpoint_set_integer(file, "uni20_format", 2), UNI20_ERROR_INVALID_ARGUMENT,
                "reserved");
    reopen(&file);

    int64_t integer = 0;
    double real = 0;
    uni20_checkpoint_text text;
    CHECK(!uni20_checkpoint_get_integer(&integer, file, "sweep") && integer == INT64_MIN);
    CHECK(!uni20_checkpoint_get_real(&real, file, "a/b") && real == 7);
    CHECK(!uni20_checkpoint_get_real(&real, file, "energy") && real == -0.1);
    const char *texts[][2] = {{"model", "spin ½\n%s"}, {"empty", ""}, {"longest", longest + 1}};
    for (int i = 0; i < COUNT_OF(texts); ++i)
        if (CHECK_OK(uni20_checkpoint_get_text(&text, file, texts[i][0])))
            CHECK_STR(text.text, texts[i][1]);
    CHECK_FAILS(uni20_checkpoint_get_integer(&integer, file, "energy"), UNI20_ERROR_DTYPE,
                "is not one integer");
    CHECK_STATUS(uni20_checkpoint_get_real(&real, file, "model"), UNI20_ERROR_DTYPE);
    CHECK_STATUS(uni20_checkpoint_get_text(&text, file, "sweep"), UNI20_ERROR_DTYPE);
    CHECK_FAILS(uni20_checkpoint_get_real(&real, file, "time"), UNI20_ERROR_NOT_FOUND,
                "\"time\" in");
    CHECK(integer == INT64_MIN && real == -0.1);
    CHECK_OK(uni20_checkpoint_close(file));
}

TEST(a_refused_save_changes_nothing)
{
    uni20_stream *stream = test_stream();
    const uni20_tensor x = counting_tensor(stream, UNI20_F32, EXTENTS(3));
    uni20_checkpoint *file = create();
    CHECK_OK(uni20_checkpoint_save(stream, file, "a/x", x));
    char too_long[257] = "";
    memset(too_long, 'x', 256);
    const char *bad[][2] = {{"a/x", "exists already"},    {"a", "exists already"},
                            {"a/x/y", "inside a tensor"}, {"", "1 to 255 bytes"},
                            {too_long, "1 to 255 bytes"}, {"b//c", "may be empty"},
                            {"b/", "may be empty"},       {"../b", "may be empty"},
                            {"/", "may be empty"},        {"b\033[2J", "b\\x1b[2J"}};
    for (int i = 0; i < COUNT_OF(bad); ++i)
        CHECK_FAILS(uni20_checkpoint_save(stream, file, bad[i][0], x), UNI20_ERROR_INVALID_ARGUMENT,
                    bad[i][1]);
    int64_t extents[33];
    for (int i = 0; i < 33; ++i)
        extents[i] = i < 32 ? 1 : 3;
    CHECK_FAILS(uni20_checkpoint_save(stream, file, "b", uni20_broadcast(x, 33, extents)),
                UNI20_ERROR_RANK, "HDF5 allows 32");
    CHECK_OK(uni20_checkpoint_save(stream, file, "c", uni20_broadcast(x, 32, extents + 1)));
    uni20_access held = UNI20_EMPTY;
    CHECK_OK(uni20_acquire_write_access_async(&held, x, stream));
    CHECK_STATUS(uni20_checkpoint_save(stream, file, "b", x), UNI20_ERROR_BUSY);
    CHECK_OK(uni20_release(&held));
    CHECK_NULL(uni20_checkpoint_save(stream, file, NULL, x), "name");
    CHECK_NULL(uni20_checkpoint_save(stream, NULL, "b", x), "checkpoint");
    reopen(&file);

    uni20_tensor y = UNI20_EMPTY;
    CHECK_FAILS(uni20_checkpoint_load(stream, &y, file, "b", UNI20_ROW_MAJOR),
                UNI20_ERROR_NOT_FOUND, "x.h5 does not exist");
    CHECK_STATUS(uni20_checkpoint_load(stream, &y, file, "a/x/y", UNI20_ROW_MAJOR),
                 UNI20_ERROR_NOT_FOUND);
    CHECK_FAILS(uni20_checkpoint_load(stream, &y, file, "a", UNI20_ROW_MAJOR), UNI20_ERROR_DTYPE,
                "is not a dense array");
    CHECK_EQ(y.buffer.id, 0);
    if (CHECK_OK(uni20_checkpoint_load(stream, &y, file, "c", UNI20_ROW_MAJOR)))
        CHECK(y.rank == 32 && view_holds(stream, y, NUMBERS(0, 1, 2)));
    CHECK_OK(uni20_tensor_destroy(&y));
    CHECK_OK(uni20_checkpoint_close(file));
}

TEST(a_checkpoint_does_only_what_its_state_allows)
{
    int64_t value;
    uni20_checkpoint *file = create();
    CHECK_FAILS(uni20_checkpoint_get_integer(&value, file, "n"), UNI20_ERROR_INVALID_ARGUMENT,
                "only for writing");
    CHECK_OK(uni20_checkpoint_commit(file));
    CHECK_FAILS(uni20_checkpoint_set_integer(file, "n", 1), UNI20_ERROR_INVALID_ARGUMENT,
                "after a commit");
    CHECK_STATUS(uni20_checkpoint_commit(file), UNI20_ERROR_INVALID_ARGUMENT);
    CHECK_OK(uni20_checkpoint_close(file));
    CHECK_STATUS(uni20_checkpoint_close(file), UNI20_ERROR_STALE);
    CHECK_STATUS(uni20_checkpoint_set_integer(file, "n", 1), UNI20_ERROR_STALE);
    CHECK_OK(uni20_checkpoint_open(&file, test_path("x.h5")));
    CHECK_FAILS(uni20_checkpoint_commit(file), UNI20_ERROR_INVALID_ARGUMENT, "only for reading");
    CHECK_OK(uni20_checkpoint_close(file));
    CHECK_OK(uni20_checkpoint_close(NULL));
}
