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

/* A matrix of two blocks. */
static uni20_sym_tensor make_symmetric(void)
{
    const uni20_sector sectors[] = {{{{0}}, 2}, {{{1}}, 3}};
    uni20_sym_tensor made = {0};
    uni20_leg leg;
    CHECK_OK(uni20_leg_create(&leg, (uni20_symmetry){.factors = 1}, UNI20_OUT, 2, sectors));
    CHECK_OK(uni20_sym_create(main_stream(), &made, UNI20_F64,
                              &(uni20_sym_shape){2, .legs = {leg, uni20_leg_dual(leg)}}));
    CHECK_OK(uni20_leg_destroy(&leg));
    return made;
}

/* Writes the file that the loads read. A table of handles lasts until the program ends. */
static const char *with_a_file(void)
{
    if (!UNI20_WITH_HDF5)
        return "the library was built without HDF5";
    uni20_checkpoint *file = create("old.h5");
    CHECK_OK(uni20_checkpoint_save(main_stream(), file, "x", busy_subject(HOME)->tensor));
    uni20_sym_tensor a = make_symmetric();
    CHECK_OK(uni20_checkpoint_save_sym(main_stream(), file, "a", a));
    CHECK_OK(uni20_sym_destroy(&a));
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

SCENARIO_IF(with_a_file, uni20_checkpoint_save_sym, of_two_blocks)
{
    uni20_sym_tensor a = make_symmetric();
    uni20_checkpoint *file = create("new.h5");
    ATTEMPT(uni20_checkpoint_save_sym(main_stream(), file, "a", a));
    CHECK_OK(uni20_sym_destroy(&a));
    finish(file);
}

SCENARIO_IF(with_a_file, uni20_checkpoint_load_sym, over_another)
{
    uni20_sym_tensor a = make_symmetric();
    const uint64_t old = a.id;
    uni20_checkpoint *file = open_old();
    const uni20_status status = ATTEMPT(uni20_checkpoint_load_sym(main_stream(), &a, file, "a"));
    CHECK_OUTPUT(status, a.id != old);
    CHECK_OK(uni20_sym_destroy(&a));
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
