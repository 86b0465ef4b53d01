/* What the benchmarks share: checks, timing, files and reporting.
 *
 * To add a figure:
 *   1. Write `void bench_NAME(const bench_setup *)` in bench/NAME.c, and list it in bench.mk. One
 *      function may measure a group of figures; bench_wants() says which were asked for.
 *   2. Time ours and the baseline in one bench_compare(), check what they computed, give the detail
 *      to bench_note() and the ratio to bench_report().
 *   3. Declare the function below, and add a row with the figure's target to figures.c.
 *
 * A benchmark has no use for an error, so anything here that fails ends the program with a message.
 */
#ifndef UNI20_BENCH_HARNESS_H
#define UNI20_BENCH_HARNESS_H

#include <stdio.h>

#include <cuda_runtime_api.h>
#include <uni20/uni20.h>

#include "bench/figures.h"

UNI20__BEGIN_DECLS

/* The groups of figures. */
void bench_automatic(const bench_setup *setup);
void bench_ragged(const bench_setup *setup);
void bench_ragged_svd(const bench_setup *setup);
void bench_ragged_gemm(const bench_setup *setup);
void bench_replay(const bench_setup *setup);
void bench_block_dmrg(const bench_setup *setup);
void bench_yastn_dmrg(const bench_setup *setup);
void bench_dmrg(const bench_setup *setup);
void bench_lease(const bench_setup *setup);
void bench_flat(const bench_setup *setup);
void bench_permute(const bench_setup *setup);
void bench_reduce(const bench_setup *setup);
void bench_qubits(const bench_setup *setup);
void bench_axpby(const bench_setup *setup);
void bench_svd(const bench_setup *setup);
void bench_svd_truncated(const bench_setup *setup);
void bench_sector_factors(const bench_setup *setup);
void bench_eigh_single(const bench_setup *setup);
void bench_low_rank(const bench_setup *setup);
void bench_contract(const bench_setup *setup);
void bench_contract_floor(const bench_setup *setup);
void bench_contract_mixed(const bench_setup *setup);
void bench_network(const bench_setup *setup);
void bench_python_call(const bench_setup *setup);

/* End the program unless the call succeeds. */
#define BENCH_OK(call) bench_check_status(call, #call)
#define BENCH_CUDA(call) bench_check_cuda(call, #call)
void bench_check_status(uni20_status status, const char *call);
void bench_check_cuda(cudaError_t error, const char *call);

/* Zeroed host memory, for free(). */
void *bench_allocate(size_t count, size_t size);

/* Sorts the values, and gives their median. */
double bench_median(double *values, int count);

/* The host's clock, in seconds. */
double bench_now(void);

/* floor(exp(u ln(most + 1))), for the next uniform u of the sequence that `state` seeds. */
int64_t bench_random_extent(uint64_t *state, int64_t most);

typedef enum bench_clock {
    BENCH_WALL,  /* host time, until the GPU has finished the work */
    BENCH_HOST,  /* host time of the calls alone; too many in a row fill the launch queue */
    BENCH_DEVICE /* time between two events on the stream, which must get all of the work */
} bench_clock;

typedef struct bench_timing {
    bench_clock clock;
    cudaStream_t stream; /* for BENCH_DEVICE */
    int calls;           /* calls in a row that make one sample */
    int samples;
} bench_timing;

/* A script of bench/ that answers each line of its standard input with a time in seconds. */
typedef struct bench_torch bench_torch;

typedef struct bench_task {
    void (*run)(void *context); /* submits the work once */
    void *context;
    double seconds; /* the result: the median time of one call */
    /* In place of `run`: a script that takes each sample, and the line that asks it for one. */
    bench_torch *torch;
    const char *question;
} bench_task;

/* Times the tasks. They take turns, a sample each, so that drift in the clocks falls on all alike,
 * and a first turn warms them up. Each is run `calls * (samples + 1)` times, and once more a turn
 * under BENCH_DEVICE, to keep the GPU busy as its clock starts. The GPU is idle on return. */
void bench_compare(bench_task *tasks, int count, bench_timing timing);

/* Whether the command ran and succeeded. Its standard output goes to `output`. */
bool bench_run_command(const char *const *command, FILE *output);

/* Whether $PYTHON, else python3, finds a module. If not, it notes that `script` is left out. */
bool bench_python_has(const char *module, const char *script);

/* Starts a script under $PYTHON, else python3. Gives NULL, after a note, if there is no PyTorch. */
bench_torch *bench_torch_start(const char *script);

/* Sends a line, and waits for the answer. */
double bench_torch_ask(bench_torch *torch, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* NULL is ignored. */
void bench_torch_stop(bench_torch *torch);

UNI20__END_DECLS

#endif
