/* What a call of the Python package costs the host, beside torch.einsum. */
#include "bench/harness.h"

enum {
    SAMPLES = 25
};

void bench_python_call(const bench_setup *setup)
{
    (void)setup;
    const char *script = "python_call.py";
    bench_torch *python = bench_python_has("uni20", script) ? bench_torch_start(script) : NULL;
    if (!python)
        return;
    bench_task tasks[] = {{.torch = python, .question = "uni20"},
                          {.torch = python, .question = "torch"}};
    bench_compare(tasks, 2, (bench_timing){BENCH_HOST, NULL, 1, SAMPLES});
    bench_torch_stop(python);
    bench_note("\nuni20.einsum %.2f us, torch.einsum %.2f us", 1e6 * tasks[0].seconds,
               1e6 * tasks[1].seconds);
    bench_report("python_call", tasks[0].seconds / tasks[1].seconds);
}
