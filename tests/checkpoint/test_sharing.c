/* The library shares HDF5 with the program's own use of it, and among its threads. */
#include <hdf5.h>

#include <uni20/uni20.h>

#include "folder.h"
#include "tests/support/fixture.h"
#include "tests/support/views.h"

static herr_t count_report(hid_t stack, void *reports)
{
    (void)stack;
    return ++*(int *)reports;
}

static void fail_and_succeed(void)
{
    uni20_checkpoint *file = NULL;
    write_file(test_path("text"), "not HDF5", 8);
    CHECK_STATUS(uni20_checkpoint_open(&file, test_path("text")), UNI20_ERROR_BAD_FILE);
    CHECK_OK(uni20_checkpoint_create(&file, test_path("x.h5")));
    CHECK_OK(uni20_checkpoint_commit(file));
    CHECK_OK(uni20_checkpoint_close(file));
}

TEST(a_callers_errors_and_their_printer_are_left_alone)
{
    H5E_auto2_t usual;
    void *usual_data;
    int reports = 0;
    H5Eget_auto2(H5E_DEFAULT, &usual, &usual_data);
    H5Eset_auto2(H5E_DEFAULT, count_report, &reports);
    CHECK(H5Fclose(H5I_INVALID_HID) < 0);
    const ssize_t errors = H5Eget_num(H5E_DEFAULT);
    fail_and_succeed();
    CHECK(errors > 0 && H5Eget_num(H5E_DEFAULT) == errors);
    CHECK_EQ(reports, 1);
    CHECK(H5Fclose(H5I_INVALID_HID) < 0);
    CHECK_EQ(reports, 2);
    CHECK_EQ(H5Fget_obj_count(H5F_OBJ_ALL, H5F_OBJ_ALL), 0);
    H5Eset_auto2(H5E_DEFAULT, usual, usual_data);
}

#ifndef H5_NO_DEPRECATED_SYMBOLS
static herr_t count_old_report(void *reports)
{
    return ++*(int *)reports;
}

TEST(a_printer_of_the_old_type_is_left_alone_too)
{
    H5E_auto2_t usual;
    void *usual_data;
    int reports = 0;
    H5Eget_auto2(H5E_DEFAULT, &usual, &usual_data);
    H5Eset_auto1(count_old_report, &reports);
    fail_and_succeed();
    CHECK(H5Fclose(H5I_INVALID_HID) < 0);
    CHECK_EQ(reports, 1);
    H5Eset_auto2(H5E_DEFAULT, usual, usual_data);
}
#endif

TEST(a_caller_may_shut_hdf5_down_between_checkpoints)
{
    fail_and_succeed();
    CHECK_EQ(H5close(), 0);
    fail_and_succeed();
}

enum {
    THREADS = 3
};

typedef struct crew {
    uni20_stream *streams[THREADS];
    const char *paths[THREADS];
    uni20_tensor x;
} crew;

static void save_and_load(int index, void *shared)
{
    const crew *all = shared;
    uni20_stream *stream = all->streams[index];
    for (int turn = 0; turn < 3; ++turn) {
        uni20_checkpoint *file = NULL;
        uni20_tensor y = UNI20_EMPTY;
        CHECK_OK(uni20_checkpoint_create(&file, all->paths[index]));
        CHECK_OK(uni20_checkpoint_save(stream, file, "y", uni20_select(all->x, 0, index)));
        CHECK_OK(uni20_checkpoint_commit(file));
        CHECK_OK(uni20_checkpoint_close(file));
        CHECK_OK(uni20_checkpoint_open(&file, all->paths[index]));
        CHECK_OK(uni20_checkpoint_load(stream, &y, file, "y", UNI20_ROW_MAJOR));
        CHECK(view_holds(stream, y, NUMBERS(2 * index, 2 * index + 1)));
        CHECK_OK(uni20_tensor_destroy(&y));
        CHECK_OK(uni20_checkpoint_close(file));
    }
}

TEST(threads_use_checkpoints_side_by_side)
{
    crew all = {.paths = {test_path("a"), test_path("b"), test_path("c")}};
    for (int i = 0; i < THREADS; ++i)
        all.streams[i] = test_stream();
    all.x = counting_tensor(all.streams[0], UNI20_F64, EXTENTS(THREADS, 2));
    test_threads(THREADS, save_and_load, &all);
}
