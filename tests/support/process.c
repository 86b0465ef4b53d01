#include "process.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tap.h"

enum {
    /* Not zero, which a child that never reached its body could give too. */
    PASSED = 42,
    HANG_SECONDS = 30
};

static const char child_variable[] = "UNI20_TEST_CHILD";

static void check_passes(pid_t child)
{
    int status = 0;
    if (!CHECK(child > 0) || !CHECK_EQ(waitpid(child, &status, 0), child))
        return;
    if (WIFSIGNALED(status))
        FAIL("the child died: %s", strsignal(WTERMSIG(status)));
    else
        CHECK_EQ(WEXITSTATUS(status), PASSED);
}

void test_exit_if_failed(void)
{
    if (tap_failed())
        _exit(EXIT_FAILURE);
}

static void run_as_child(void (*body)(void), void (*leave)(int))
{
    alarm(HANG_SECONDS);
    body();
    test_exit_if_failed();
    leave(PASSED);
}

void test_in_fork(void (*body)(void))
{
    pid_t child = fork();
    if (child == 0)
        run_as_child(body, _exit);
    check_passes(child);
}

static pid_t spawn(const char *test, int output)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    char *arguments[] = {program_invocation_name, (char *)test, NULL};
    pid_t child = 0;
    setenv(child_variable, "1", 1);
    CHECK_EQ(posix_spawnp(&child, arguments[0], &actions, NULL, arguments, environ), 0);
    unsetenv(child_variable);
    posix_spawn_file_actions_destroy(&actions);
    return child;
}

/* Prints the child's TAP as comments, less its plan, and closes the input. */
static void relay(int input)
{
    FILE *file = fdopen(input, "r");
    if (!file)
        tap_bail_out("cannot read the child's output");
    for (char line[1024]; fgets(line, sizeof line, file);)
        if (strcmp(line, "1..1\n") != 0)
            tap_note("child: %s", line);
    fclose(file);
}

void test_in_new_process(const char *test, void (*body)(void))
{
    if (getenv(child_variable))
        run_as_child(body, exit);
    int ends[2];
    if (!CHECK_EQ(pipe2(ends, O_CLOEXEC), 0))
        return;
    pid_t child = spawn(test, ends[1]);
    close(ends[1]);
    relay(ends[0]);
    check_passes(child);
}
