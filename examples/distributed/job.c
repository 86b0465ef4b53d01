#include "job.h"

#include <mpi.h>

#include "../program.h"

/* A rank that merely exited could leave the others waiting for it in a collective. */
static void abort_job(int exit_status)
{
    MPI_Abort(MPI_COMM_WORLD, exit_status);
}

void job_start(void)
{
    /* The library and CUDA have threads, but only this one calls MPI. */
    int level;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &level);
    on_failure = abort_job;
    if (level < MPI_THREAD_FUNNELED)
        die("this MPI does not allow a process to have threads");
}

void job_finish(void)
{
    on_failure = NULL;
    MPI_Finalize();
}

void job_require_same(int64_t value, const char *complaint)
{
    int64_t first = value;
    MPI_Bcast(&first, 1, MPI_INT64_T, 0, MPI_COMM_WORLD);
    if (value != first)
        die(complaint);
}
