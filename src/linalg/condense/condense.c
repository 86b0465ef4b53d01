/* Turns the three kinds of job into tasks, and launches them. The workspace holds the tasks, and
 * then the plan's room. */
#include "linalg/condense/condense.h"

#include <uni20/config.h>

#include "base/memory.h"
#include "linalg/condense/panels.h"
#include "linalg/condense/plan.h"
#include "ragged/table.h"

typedef uni20__condense_task task;

enum {
    PLAIN_SHARED_BYTES = 48 * 1024 /* what a kernel has without being prepared */
};

typedef struct list {
    uni20__condense_form form;
    uni20_dtype dtype;
    const void *jobs;
    int64_t count;
} list;

static task task_of(const list *work, int64_t i)
{
    if (work->form == UNI20__TRIANGULAR) {
        const uni20__triangularize_job *job = (const uni20__triangularize_job *)work->jobs + i;
        return (task){.a = job->a,
                      .tau = job->tau,
                      .lda = job->lda,
                      .m = (int32_t)job->m,
                      .n = (int32_t)job->n};
    }
    if (work->form == UNI20__BIDIAGONAL) {
        const uni20__bidiagonalize_job *job = (const uni20__bidiagonalize_job *)work->jobs + i;
        return (task){.a = job->a,
                      .tau = job->tauq,
                      .right = job->v,
                      .right_tau = job->taup,
                      .d = job->d,
                      .e = job->e,
                      .lda = job->lda,
                      .ld_right = job->ldv,
                      .m = (int32_t)job->m,
                      .n = (int32_t)job->n};
    }
    const uni20__tridiagonalize_job *job = (const uni20__tridiagonalize_job *)work->jobs + i;
    return (task){.a = job->a,
                  .tau = job->tau,
                  .d = job->d,
                  .e = job->e,
                  .lda = job->lda,
                  .m = (int32_t)job->n,
                  .n = (int32_t)job->n};
}

/* The host device has no shared memory, and needs no plan. */
static uni20__condense_setting setting_of(const uni20_device *device, const list *work)
{
    const uni20_device_properties *properties = uni20__device_properties(device);
    /* A team's blocks each need a whole multiprocessor. Leaving a few out lets it start beside a
     * small kernel that runs for long. */
    const int usable = properties->processors - (properties->processors + 40) / 64;
    return (uni20__condense_setting){
        .form = work->form,
        .dtype = work->dtype,
        .element_bytes = (int)uni20_dtype_size(work->dtype),
        .processors = usable < UNI20__CONDENSE_MOST_BLOCKS ? usable : UNI20__CONDENSE_MOST_BLOCKS,
        .shared_bytes = properties->shared_bytes,
        .l2_bytes = properties->l2_bytes,
    };
}

static int64_t table_bytes(const list *work)
{
    return (work->count * (int64_t)sizeof(task) + 255) & -256;
}

static int64_t room(const uni20_device *device, list work)
{
    const uni20__condense_setting setting = setting_of(device, &work);
    int64_t bytes = table_bytes(&work);
    for (int64_t i = 0; setting.shared_bytes && i < work.count; ++i) {
        const task sizes = task_of(&work, i);
        bytes += uni20__condense_room(&setting, sizes.m, sizes.n);
    }
    return bytes;
}

static double microseconds(const uni20_device *device, list work)
{
    const uni20__condense_setting setting = setting_of(device, &work);
    const task sizes = task_of(&work, 0);
    return setting.shared_bytes ? uni20__condense_microseconds(&setting, sizes.m, sizes.n) : 0;
}

#if UNI20_WITH_CUDA
#define KERNEL(name) (name)
#else
#define KERNEL(name) NULL
#endif

static uni20_status clear(const uni20__op *op, uni20__condense_range mail)
{
    const int threads = UNI20__CONDENSE_THREADS;
    const uni20__launch made = {
        .kernel = KERNEL(uni20__condense_clear_kernel),
        .params = &mail,
        .params_size = sizeof mail,
        .blocks = (unsigned)((mail.bytes / 16 - 1) / threads + 1),
        .threads = threads,
    };
    return uni20__op_launch(op, &made);
}

static uni20_status launch(const uni20__op *op, const list *work, const task *tasks,
                           const uni20__condense_launch *shape)
{
    const uni20__condense_params params = {tasks, shape->count, work->form, work->dtype,
                                           shape->crowd};
    const uni20__launch made = {
        .kernel = KERNEL((shape->in_panels
                              ? uni20__panel_kernels
                              : uni20__condense_kernels[work->form])[work->dtype - UNI20_F32]),
        .routine = uni20__condense_on_host,
        .params = &params,
        .params_size = sizeof params,
        .blocks = (unsigned)shape->blocks,
        .threads = (unsigned)shape->threads,
        .shared_bytes = (size_t)shape->shared_bytes,
        .cooperative = shape->cooperative,
    };
    int resident = 0;
    const uni20_status status = made.shared_bytes > PLAIN_SHARED_BYTES
                                    ? uni20__kernel_prepare(&resident, uni20__op_device(op), &made)
                                    : UNI20_OK;
    return status ? status : uni20__op_launch(op, &made);
}

static uni20_status run_round(const uni20__op *op, const list *work, const task *tasks,
                              const uni20__condense_round *round, char *workspace)
{
    uni20_status status =
        uni20__ragged_send(op, workspace, tasks, (size_t)round->count * sizeof *tasks);
    if (!status && round->mail_bytes && uni20__op_on_gpu(op))
        status =
            clear(op, (uni20__condense_range){workspace + table_bytes(work), round->mail_bytes});
    const task *next = (const task *)workspace;
    for (int i = 0; !status && i < UNI20__CONDENSE_LAUNCHES; next += round->launches[i++].count)
        if (round->launches[i].count)
            status = launch(op, work, next, &round->launches[i]);
    return status;
}

static uni20_status run(const uni20__op *op, list work, char *workspace)
{
    if (work.count == 0)
        return UNI20_OK;
    task *tasks = uni20__malloc((size_t)work.count, sizeof *tasks);
    if (!tasks)
        return UNI20_ERROR_OUT_OF_MEMORY;
    for (int64_t i = 0; i < work.count; ++i) {
        tasks[i] = task_of(&work, i);
        tasks[i].steps = tasks[i].m < tasks[i].n ? tasks[i].m : tasks[i].n;
    }
    const uni20__condense_setting setting = setting_of(uni20__op_device(op), &work);
    uni20_status status = UNI20_OK;
    for (int64_t left = work.count; left && !status;) {
        uni20__condense_round round = {.count = left, .launches = {{.count = left}}};
        if (setting.shared_bytes)
            round =
                uni20__condense_plan_round(&setting, tasks, left, workspace + table_bytes(&work));
        status = run_round(op, &work, tasks, &round, workspace);
        left = uni20__condense_remainder(&setting, tasks, left, &round);
    }
    uni20__free(tasks);
    return status;
}

int64_t uni20__tridiagonalize_room(const uni20_device *device, uni20_dtype dtype,
                                   const uni20__tridiagonalize_job *jobs, int64_t count)
{
    return room(device, (list){UNI20__TRIDIAGONAL, dtype, jobs, count});
}

double uni20__tridiagonalize_microseconds(const uni20_device *device, uni20_dtype dtype,
                                          const uni20__tridiagonalize_job *job)
{
    return microseconds(device, (list){UNI20__TRIDIAGONAL, dtype, job, 1});
}

uni20_status uni20__tridiagonalize(uni20__op *op, uni20_dtype dtype,
                                   const uni20__tridiagonalize_job *jobs, int64_t count,
                                   char *workspace)
{
    return run(op, (list){UNI20__TRIDIAGONAL, dtype, jobs, count}, workspace);
}

int64_t uni20__triangularize_room(const uni20_device *device, uni20_dtype dtype,
                                  const uni20__triangularize_job *jobs, int64_t count)
{
    return room(device, (list){UNI20__TRIANGULAR, dtype, jobs, count});
}

double uni20__triangularize_microseconds(const uni20_device *device, uni20_dtype dtype,
                                         const uni20__triangularize_job *job)
{
    return microseconds(device, (list){UNI20__TRIANGULAR, dtype, job, 1});
}

uni20_status uni20__triangularize(uni20__op *op, uni20_dtype dtype,
                                  const uni20__triangularize_job *jobs, int64_t count,
                                  char *workspace)
{
    return run(op, (list){UNI20__TRIANGULAR, dtype, jobs, count}, workspace);
}

int64_t uni20__bidiagonalize_room(const uni20_device *device, uni20_dtype dtype,
                                  const uni20__bidiagonalize_job *jobs, int64_t count)
{
    return room(device, (list){UNI20__BIDIAGONAL, dtype, jobs, count});
}

double uni20__bidiagonalize_microseconds(const uni20_device *device, uni20_dtype dtype,
                                         const uni20__bidiagonalize_job *job)
{
    return microseconds(device, (list){UNI20__BIDIAGONAL, dtype, job, 1});
}

uni20_status uni20__bidiagonalize(uni20__op *op, uni20_dtype dtype,
                                  const uni20__bidiagonalize_job *jobs, int64_t count,
                                  char *workspace)
{
    return run(op, (list){UNI20__BIDIAGONAL, dtype, jobs, count}, workspace);
}
