/* The MPI job. An error in an MPI call ends it by default, so no caller checks for one. */
#ifndef UNI20_EXAMPLES_JOB_H
#define UNI20_EXAMPLES_JOB_H

#include <stdint.h>

/* From here on, an error on any rank ends all of them. */
void job_start(void);
void job_finish(void);

/* Ends the job with the complaint unless every rank passes the same value. */
void job_require_same(int64_t value, const char *complaint);

#endif
