#include "run.h"

#include <stdio.h>
#include <sys/wait.h>

outcome run(const char *command)
{
    char line[1024];
    snprintf(line, sizeof line, "UNI20_DEVICE='%s' examples/%s", test_device_name(), command);
    FILE *output = popen(line, "r"); /* NOLINT(cert-env33-c): the commands redirect */
    if (!output)
        tap_bail_out("cannot run %s", line);
    outcome got = {0};
    CHECK(fread(got.text, 1, sizeof got.text, output) < sizeof got.text);
    got.text[sizeof got.text - 1] = '\0';
    const int status = pclose(output);
    got.status = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
    return got;
}

void check_message(const char *command, int status, const char *part)
{
    const outcome got = run(command);
    CHECK_EQ(got.status, status);
    CHECK_CONTAINS(got.text, part);
}

const char *needs_host_linalg(void)
{
    return needs_host() ? needs_host() : needs_linalg();
}
