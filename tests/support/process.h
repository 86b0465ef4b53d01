/* Parts of a test that run in another process. Checks work there, and fail the test. */
#ifndef TESTS_SUPPORT_PROCESS_H
#define TESTS_SUPPORT_PROCESS_H

/* Runs `body` in a fork of this process, and waits for it. */
void test_in_fork(void (*body)(void));

/* Starts this program anew, to run `body` and then exit(), and waits for it. This must be all that
 * the test does, and `test` its name. */
void test_in_new_process(const char *test, void (*body)(void));

/* Ends the new process as a failure if a check has failed. For the end of an atexit handler. */
void test_exit_if_failed(void);

#endif
