/* Scenarios for checkpoints. */
#include <unistd.h>

#include "fault.h"
#include "sweep.h"
#include "tests/checkpoint/folder.h"

static uni20_checkpoint *create(const char *name)
{
    uni20_checkpoint *file = NULL;
    CHECK_OK(uni20_checkpoint_create(&file, test_path(name)));
    return file;
}

/* Writes the file that the loads read. A table of handles lasts until the program ends. */
static const char *with_a_file(void)
{
    if (!UNI20_WITH_HDF5)
        return "the library was built without HDF5";
    uni20_checkpoint *file = create("old.h5");
    CHECK_OK(uni20_checkpoint_save(main_stream(), file, "x", busy_subject(HOME)->tensor));
    CHECK_OK(uni20_checkpoint_set_integer(file, "number", 7));
    CHECK_OK(uni20_checkpoint_set_text(file, "text", "seven"));
    CHECK_OK(uni20_checkpoint_commit(file));
    CHECK_OK(uni20_checkpoint_close(file));
    world_destroy();
    heap_forget_blocks();
    return NULL;
}

static uni20_checkpoint *open_old(void)
{
    uni20_checkpoint *file = NULL;
    CHECK_OK(uni20_checkpoint_open(&file, test_path("old.h5")));
    return file;
}

/* No partial file is ever left. */
static void finish(uni20_checkpoint *file)
{
    CHECK_OK(uni20_checkpoint_close(file));
    (void)unlink(test_path("new.h5"));
    CHECK_EQ(test_folder_size(), 1);
}

SCENARIO_IF(with_a_file, uni20_checkpoint_create, of_a_new_file)
{
    uni20_checkpoint *file = NULL;
    const uni20_status status = ATTEMPT(uni20_checkpoint_create(&file, test_path("new.h5")));
    CHECK_OUTPUT(status, file);
    finish(file);
}

SCENARIO_IF(with_a_file, uni20_checkpoint_open, of_an_old_file)
{
    uni20_checkpoint *file = NULL;
    const uni20_status status = ATTEMPT(uni20_checkpoint_open(&file, test_path("old.h5")));
    CHECK_OUTPUT(status, file);
    finish(file);
}

/* After a failed save, the commit either fails too or gives a file without the tensor. */
SCENARIO_IF(with_a_file, uni20_checkpoint_save, of_a_transpose)
{
    const uni20_tensor x = uni20_transpose(busy_subject(HOME)->tensor);
    uni20_checkpoint *file = create("new.h5");
    const uni20_status status = ATTEMPT(uni20_checkpoint_save(main_stream(), file, "x", x));
    if (status && !world_has_failed() && !uni20_checkpoint_commit(file)) {
        uni20_tensor y;
        CHECK_OK(uni20_checkpoint_close(file));
        CHECK_OK(uni20_checkpoint_open(&file, test_path("new.h5")));
        CHECK_STATUS(uni20_checkpoint_load(main_stream(), &y, file, "x", UNI20_ROW_MAJOR),
                     UNI20_ERROR_NOT_FOUND);
    }
    finish(file);
}

SCENARIO_IF(with_a_file, uni20_checkpoint_load, by_columns)
{
    uni20_stream *stream = main_stream();
    uni20_tensor *x = &blank_subject()->tensor;
    uni20_checkpoint *file = open_old();
    const uni20_status status =
        ATTEMPT(uni20_checkpoint_load(stream, x, file, "x", UNI20_COLUMN_MAJOR));
    CHECK_OUTPUT(status, x->buffer.id);
    finish(file);
}

/* These make no call that the sweep can fail. */
#define PLAIN_SCENARIO(call, opening, ...)                                                         \
    SCENARIO_IF(with_a_file, call, plainly)                                                        \
    {                                                                                              \
        uni20_checkpoint *file = opening;                                                          \
        ATTEMPT(call(__VA_ARGS__));                                                                \
        finish(file);                                                                              \
    }

PLAIN_SCENARIO(uni20_checkpoint_set_integer, create("new.h5"), file, "x", 1)
PLAIN_SCENARIO(uni20_checkpoint_set_real, create("new.h5"), file, "x", 1)
PLAIN_SCENARIO(uni20_checkpoint_set_text, create("new.h5"), file, "x", "1")
PLAIN_SCENARIO(uni20_checkpoint_commit, create("new.h5"), file)
PLAIN_SCENARIO(uni20_checkpoint_get_integer, open_old(), &(int64_t){0}, file, "number")
PLAIN_SCENARIO(uni20_checkpoint_get_real, open_old(), &(double){0}, file, "number")
PLAIN_SCENARIO(uni20_checkpoint_get_text, open_old(), &(uni20_checkpoint_text){""}, file, "text")

SCENARIO_IF(with_a_file, uni20_checkpoint_close, without_a_commit)
{
    uni20_checkpoint *file = create("new.h5");
    ATTEMPT(uni20_checkpoint_close(file), .never_fails = true);
    finish(NULL);
}
