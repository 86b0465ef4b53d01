/* The sweep: a table of scenarios, each run again for every site beneath its call and every way in
 * which a site can fail. One such run is a trial. A new operation joins like this:
 *
 *     SCENARIO(uni20_negate, strided)
 *     {
 *         subject *x = busy_subject(HOME);
 *         x->if_written = -x->value;
 *         ATTEMPT(uni20_negate(main_stream(), uni20_transpose(x->tensor)));
 *     }
 *
 * After the attempt the sweep checks the status and message, that each subject can be leased in
 * the right order and holds the right values, that everything can be destroyed, and that nothing
 * is left. */
#ifndef TESTS_FAULTS_SWEEP_H
#define TESTS_FAULTS_SWEEP_H

#include <uni20/uni20.h>

#include "tests/support/tap.h"
#include "world.h"

typedef struct scenario {
    const char *call;
    void (*play)(void);
    struct scenario *next;
} scenario;

/* `obstacle` is as for TEST_IF. The test's name is the call's and the variant's. */
#define SCENARIO_IF(obstacle, call, variant)                                                       \
    static void play_##call##_##variant(void);                                                     \
    static scenario scenario_##call##_##variant = {#call, play_##call##_##variant, NULL};          \
    static void sweep_##call##_##variant(void)                                                     \
    {                                                                                              \
        sweep(&scenario_##call##_##variant, obstacle);                                             \
    }                                                                                              \
    __attribute__((constructor)) static void enter_##call##_##variant(void)                        \
    {                                                                                              \
        static tap_test test = {#call "_" #variant,       __FILE__, 0, NULL,                       \
                                sweep_##call##_##variant, NULL};                                   \
        sweep_enter(&scenario_##call##_##variant, &test);                                          \
    }                                                                                              \
    static void play_##call##_##variant(void)

#define SCENARIO(call, variant) SCENARIO_IF(NULL, call, variant)

/* How a call differs from most. */
typedef struct manner {
    bool is_given;          /* C11 has no empty initialiser */
    uni20_status unfaulted; /* what it gives without a fault */
    bool never_fails;       /* it destroys something, whatever the driver does */
    bool has_no_fallback;   /* so one failed wait loses the device */
    bool has_no_device;     /* so it has none to mark as failed */
} manner;

/* Makes the scenario's call under the trial's fault, checks its status, and gives that. Its
 * arguments are evaluated under the fault, so make subjects first. Fields of `manner` may follow.
 */
#define ATTEMPT(...) ATTEMPT_IN_MANNER(__VA_ARGS__, )
#define ATTEMPT_IN_MANNER(call, ...)                                                               \
    (attempt_begin(), attempt_end(call, (manner){.is_given = true, __VA_ARGS__}))

/* An output is set if, and only if, its call succeeded. */
#define CHECK_OUTPUT(status, is_set) CHECK_EQ((bool)(is_set), (status) == UNI20_OK)

/* What a sweep runs on. Each program defines `the_platform`. */
typedef struct platform {
    const char *(*device_name)(void);
    bool is_fake; /* faults come from beneath the seam, and kernels do not run */
    /* Each may be NULL. */
    void (*before_attempt)(void), (*after_attempt)(void), (*after_trial)(void);
} platform;

extern const platform the_platform;

/* For SCENARIO_IF. */
const char *needs_linalg_kernels(void);

/* All the scenarios. */
const scenario *sweep_table(void);

/* What the macros call. */
void sweep_enter(scenario *entry, tap_test *test);
void sweep(const scenario *entry, const char *(*obstacle)(void));
void attempt_begin(void);
uni20_status attempt_end(uni20_status status, manner how);

#endif
