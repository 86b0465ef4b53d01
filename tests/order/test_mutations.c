/* The checker can fail: each fault that is put into a random program is found, and named. */
#include <uni20/copy.h>

#include "ops/common/operand.h"
#include "ops/copy/fill.h"
#include "world.h"

enum {
    BUFFERS = 8,
    MOST_OPERATIONS = 20000,
    FAULTY_WEIGHT = 100
};

static void check_caught(mutation mutated, const step *faulty, order_fault fault, const char *part)
{
    const program plan = {.seed = rng_start().state,
                          .threads = 1,
                          .buffers = BUFFERS,
                          .operations = MOST_OPERATIONS,
                          .mutation = mutated,
                          .faulty_step = faulty,
                          .stop_at = 1U << fault};
    program_run(&plan, NULL);
    CHECK_CONTAINS(order_finding(fault), part);
}

/* uni20_fill(), but for the mode of its lease. */
static uni20_status fill_leasing(const operand *dst, bool write)
{
    uni20__placed placed;
    uni20__op op;
    uni20_status status = uni20__op_begin(&op, __func__, dst->stream);
    if (!status &&
        !(status = uni20__operand_check(&placed, dst->stream, &dst->view, true, 0, "dst"))) {
        uni20__op_claim(&op, dst->view.buffer, write, "dst");
        status = uni20__op_lease(&op);
    }
    return uni20__op_end(&op, status ? status : uni20__map_fill(&op, &placed, &(double){1}));
}

static bool own_fill(actor *self, bool write)
{
    operand dst;
    if (!pick_operand(&dst, self, true))
        return false;
    order_call_begin(self->step_name, &dst.lease, 1);
    return finish_call(fill_leasing(&dst, write));
}

static bool fill_leased_as_write(actor *self)
{
    return own_fill(self, true);
}

static bool fill_leased_as_read(actor *self)
{
    return own_fill(self, false);
}

static bool read_leased_as_write(actor *self)
{
    operand src;
    if (!pick_operand(&src, self, false))
        return false;
    uni20_access access;
    order_call_begin(self->step_name, &src.lease, 1);
    const uni20_status status = uni20_acquire_write_access_async(&access, src.view, src.stream);
    CHECK_OK(uni20_release(&access));
    return finish_call(status);
}

TEST(nothing_is_found_without_a_fault)
{
    const step sound = {"sound fill", FAULTY_WEIGHT, fill_leased_as_write};
    const program plan = {.seed = rng_start().state,
                          .threads = 1,
                          .buffers = BUFFERS,
                          .operations = MOST_OPERATIONS / 10,
                          .faulty_step = &sound};
    program_run(&plan, NULL);
    for (order_fault fault = 0; fault < ORDER_FAULT_COUNT; ++fault)
        CHECK_STR(order_finding(fault), "");
}

TEST(a_dropped_wait_for_a_writer_is_caught)
{
    check_caught(MUTATE_DROP_WRITER_WAITS, NULL, ORDER_READ_AFTER_WRITE, "not follow the write");
}

TEST(a_dropped_wait_for_a_reader_is_caught)
{
    check_caught(MUTATE_DROP_READER_WAITS, NULL, ORDER_WRITE_AFTER_READ, "not follow the read");
}

TEST(a_dropped_wait_before_a_free_is_caught)
{
    check_caught(MUTATE_SKIP_QUERIES_IN_DESTROY, NULL, ORDER_EARLY_FREE, "by a free");
}

TEST(a_dropped_wait_before_a_deleter_is_caught)
{
    check_caught(MUTATE_SKIP_QUERIES_IN_DESTROY, NULL, ORDER_EARLY_DELETER, "by a deleter");
}

TEST(an_output_leased_as_a_read_is_caught)
{
    const step faulty = {"faulty fill", FAULTY_WEIGHT, fill_leased_as_read};
    check_caught(MUTATE_NOTHING, &faulty, ORDER_WRITE_AFTER_READ, "(faulty fill)");
}

TEST(an_input_leased_as_a_write_is_caught)
{
    const step faulty = {"faulty read", FAULTY_WEIGHT, read_leased_as_write};
    check_caught(MUTATE_NOTHING, &faulty, ORDER_NEEDLESS_WAIT, "no conflicting lease");
}

TEST(a_repeated_wait_is_caught)
{
    check_caught(MUTATE_REPEAT_WAITS, NULL, ORDER_NEEDLESS_WAIT, "waited that far");
}

TEST(a_launch_that_tells_no_ranges_is_caught)
{
    check_caught(MUTATE_SILENCE_LAUNCHES, NULL, ORDER_SILENT_LAUNCH, "no ranges");
}
