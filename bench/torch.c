/* Runs other programs, such as the baselines that are PyTorch scripts. */
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench/harness.h"

struct bench_torch {
    const char *script;
    pid_t child;
    FILE *questions, *answers;
};

/* Gives -1 if the command cannot be started. */
static pid_t spawn(const char *const *command, int input, int output)
{
    posix_spawn_file_actions_t actions;
    if (posix_spawn_file_actions_init(&actions) != 0 ||
        posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO) != 0 ||
        posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO) != 0)
        bench_fail("cannot set up the files of %s", command[0]);
    pid_t child;
    int error = posix_spawnp(&child, command[0], &actions, NULL, (char *const *)command, environ);
    posix_spawn_file_actions_destroy(&actions);
    return error == 0 ? child : -1;
}

static bool succeeds(pid_t child)
{
    int status;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

bool bench_run_command(const char *const *command, FILE *output)
{
    return succeeds(spawn(command, STDIN_FILENO, fileno(output)));
}

static const char *find_python(void)
{
    const char *python = getenv("PYTHON");
    return python && *python ? python : "python3";
}

bool bench_python_has(const char *module, const char *script)
{
    const char *probe = "import importlib.util as u, sys; sys.exit(not u.find_spec(sys.argv[1]))";
    if (bench_run_command((const char *[]){find_python(), "-c", probe, module, NULL}, stderr))
        return true;
    bench_note("%s has no module %s, so %s is left out. Install it, or set $PYTHON or $PYTHONPATH.",
               find_python(), module, script);
    return false;
}

bench_torch *bench_torch_start(const char *script)
{
    if (!bench_python_has("torch", script))
        return NULL;
    const char *python = find_python();
    int questions[2], answers[2];
    if (pipe2(questions, O_CLOEXEC) != 0 || pipe2(answers, O_CLOEXEC) != 0)
        bench_fail("cannot make pipes for %s", script);
    char *path = bench_find(script);
    const pid_t child = spawn((const char *[]){python, "-B", path, NULL}, questions[0], answers[1]);
    free(path);
    close(questions[0]);
    close(answers[1]);
    bench_torch *torch = bench_allocate(1, sizeof *torch);
    *torch = (bench_torch){script, child, fdopen(questions[1], "w"), fdopen(answers[0], "r")};
    if (child < 0 || !torch->questions || !torch->answers)
        bench_fail("cannot start %s %s", python, script);
    signal(SIGPIPE, SIG_IGN); /* a script that dies is reported by its missing answer */
    return torch;
}

double bench_torch_ask(bench_torch *torch, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vfprintf(torch->questions, format, arguments);
    va_end(arguments);
    fputc('\n', torch->questions);
    fflush(torch->questions);
    char line[64];
    const double seconds = fgets(line, sizeof line, torch->answers) ? strtod(line, NULL) : 0;
    if (!(seconds > 0))
        bench_fail("%s gave no time", torch->script);
    return seconds;
}

void bench_torch_stop(bench_torch *torch)
{
    if (!torch)
        return;
    fclose(torch->questions);
    if (!succeeds(torch->child))
        bench_fail("%s failed", torch->script);
    fclose(torch->answers);
    free(torch);
}
