#include "folder.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/support/tap.h"
#include "tests/support/views.h"

static char folder[PATH_MAX / 2], paths[16][PATH_MAX];
static int path_count;

static int visit(bool removing)
{
    DIR *entries = opendir(folder);
    if (!entries)
        tap_bail_out("cannot read %s", folder);
    int count = 0;
    for (const struct dirent *entry; (entry = readdir(entries));)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0) {
            ++count;
            CHECK(!removing || unlinkat(dirfd(entries), entry->d_name, 0) == 0);
        }
    closedir(entries);
    return count;
}

static void remove_folder(void)
{
    visit(true);
    CHECK_EQ(rmdir(folder), 0);
    path_count = 0;
}

const char *test_path(const char *name)
{
    if (path_count == 0) {
        const char *parent = getenv("TMPDIR");
        snprintf(folder, sizeof folder, "%s/uni20-XXXXXX", parent ? parent : "/tmp");
        if (!mkdtemp(folder))
            tap_bail_out("cannot make %s", folder);
        tap_after_test(remove_folder);
    }
    for (int i = 0; i < path_count; ++i)
        if (strcmp(paths[i] + strlen(folder) + 1, name) == 0)
            return paths[i];
    if (path_count == COUNT_OF(paths))
        tap_bail_out("a test has too many files");
    snprintf(paths[path_count], sizeof *paths, "%s/%s", folder, name);
    return paths[path_count++];
}

int test_folder_size(void)
{
    return visit(false);
}

/* Cutting the file afterwards spares some file systems a flush. */
void write_file(const char *path, const void *bytes, size_t size)
{
    const int file = open(path, O_WRONLY | O_CREAT, 0600);
    if (file < 0 || write(file, bytes, size) != (ssize_t)size || ftruncate(file, (off_t)size) ||
        close(file))
        tap_bail_out("cannot write %s", path);
}

unsigned char *read_file(size_t *size, const char *path)
{
    struct stat facts;
    const int file = open(path, O_RDONLY);
    if (file < 0 || fstat(file, &facts))
        tap_bail_out("cannot read %s", path);
    *size = (size_t)facts.st_size;
    unsigned char *bytes = test_allocate(*size + 1);
    CHECK_EQ(read(file, bytes, *size), *size);
    close(file);
    return bytes;
}
