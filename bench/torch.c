/* Runs other programs, such as the baselines that are PyTorch scripts. */
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench/harness.h"

bool bench_run_command(const char *const *command, FILE *output)
{
    posix_spawn_file_actions_t actions;
    if (posix_spawn_file_actions_init(&actions) != 0 ||
        posix_spawn_file_actions_adddup2(&actions, fileno(output), STDOUT_FILENO) != 0)
        bench_fail("out of memory");
    pid_t child;
    int error = posix_spawnp(&child, command[0], &actions, NULL, (char *const *)command, environ);
    posix_spawn_file_actions_destroy(&actions);
    int status;
    return error == 0 && waitpid(child, &status, 0) == child && status == 0;
}

static bool has_torch(const char *python)
{
    const char *probe = "import importlib.util as u, sys; sys.exit(not u.find_spec('torch'))";
    return bench_run_command((const char *[]){python, "-c", probe, NULL}, stderr);
}

FILE *bench_run_torch(const char *script, const char *const *arguments)
{
    const char *python = getenv("PYTHON");
    if (!python || !*python)
        python = "python3";
    if (!has_torch(python)) {
        bench_note("%s has no PyTorch, so %s is left out. Install it, or set $PYTHON.", python,
                   script);
        return NULL;
    }

    size_t count = 0;
    while (arguments[count])
        ++count;
    char *path = bench_find(script);
    const char **command = bench_allocate(count + 4, sizeof *command);
    command[0] = python;
    command[1] = "-B";
    command[2] = path;
    for (size_t i = 0; i < count; ++i)
        command[3 + i] = arguments[i];

    FILE *output = tmpfile();
    if (!output)
        bench_fail("cannot make a temporary file for the output of %s", script);
    if (!bench_run_command(command, output))
        bench_fail("%s %s failed", python, path);
    rewind(output);
    free(command);
    free(path);
    return output;
}

double bench_torch_seconds(FILE *output)
{
    char line[64];
    const double seconds = fgets(line, sizeof line, output) ? strtod(line, NULL) : 0;
    if (!(seconds > 0))
        bench_fail("a PyTorch script printed too few times");
    return seconds;
}
