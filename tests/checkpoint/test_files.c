/* A save replaces a file whole or not at all, and a bad file is named as one. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <hdf5.h>

#include <uni20/uni20.h>

#include "folder.h"
#include "tests/support/fixture.h"
#include "tests/support/process.h"
#include "tests/support/views.h"

/* As a careless program would, this looks at no status but the commit's. */
static uni20_status save_version(const char *path, int64_t version, uni20_stream *stream,
                                 uni20_tensor x)
{
    uni20_checkpoint *file = NULL;
    uni20_status status = uni20_checkpoint_create(&file, path);
    if (status)
        return status;
    if (stream) {
        uni20_checkpoint_save(stream, file, "a/large", x);
        uni20_checkpoint_save(stream, file, "small", uni20_slice(x, 0, 0, 3, 1));
    }
    uni20_checkpoint_set_integer(file, "version", version);
    uni20_checkpoint_set_text(file, "model", "Ising");
    status = uni20_checkpoint_commit(file);
    CHECK_OK(uni20_checkpoint_close(file));
    return status;
}

static int64_t version_of(const char *path)
{
    uni20_checkpoint *file = NULL;
    int64_t version = -1;
    if (CHECK_OK(uni20_checkpoint_open(&file, path)))
        CHECK_OK(uni20_checkpoint_get_integer(&version, file, "version"));
    CHECK_OK(uni20_checkpoint_close(file));
    return version;
}

static const uni20_tensor nothing;

TEST(only_a_commit_replaces_the_file)
{
    const char *path = test_path("x.h5");
    uni20_checkpoint *file = NULL, *second = NULL, *reader = NULL;
    CHECK_OK(save_version(path, 1, NULL, nothing));
    CHECK_OK(uni20_checkpoint_open(&reader, path));
    for (int commits = 0; commits < 2; ++commits) {
        CHECK_OK(uni20_checkpoint_create(&file, path));
        CHECK_OK(uni20_checkpoint_set_integer(file, "version", 2));
        CHECK_FAILS(uni20_checkpoint_create(&second, path), UNI20_ERROR_BUSY, "is being written");
        CHECK_EQ(version_of(path), 1);
        if (commits)
            CHECK_OK(uni20_checkpoint_commit(file));
        CHECK_OK(uni20_checkpoint_close(file));
        CHECK_EQ(version_of(path), 1 + commits);
        CHECK_EQ(test_folder_size(), 1);
    }
    int64_t version = 0;
    CHECK(!uni20_checkpoint_get_integer(&version, reader, "version") && version == 1);
    CHECK_OK(uni20_checkpoint_close(reader));
}

/* The limit on a file's size stands in for a full disk. */
TEST(a_write_that_fails_anywhere_leaves_the_last_good_file)
{
    uni20_stream *stream = test_stream();
    const uni20_tensor x = counting_tensor(stream, UNI20_F64, EXTENTS(300000));
    const char *path = test_path("x.h5");
    struct stat whole;
    struct rlimit usual;
    CHECK_OK(save_version(path, 1, stream, x));
    CHECK(!stat(path, &whole) && !getrlimit(RLIMIT_FSIZE, &usual));
    void (*handler)(int) = signal(SIGXFSZ, SIG_IGN);
    const off_t limits[] = {0, 40, 700, 5000, 1000000, whole.st_size - 3000, whole.st_size - 1};
    for (int i = 0; i < COUNT_OF(limits); ++i) {
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){(rlim_t)limits[i], usual.rlim_max});
        const uni20_status status = save_version(path, 2, stream, x);
        setrlimit(RLIMIT_FSIZE, &usual);
        CHECK_FAILS(status, UNI20_ERROR_IO, "cannot be written: File too large");
        CHECK_EQ(version_of(path), 1);
        CHECK_EQ(test_folder_size(), 1);
    }
    signal(SIGXFSZ, handler);
    CHECK_OK(save_version(path, 3, stream, x));
    CHECK_EQ(version_of(path), 3);
}

TEST(a_save_keeps_the_permissions_and_a_symbolic_link)
{
    const char *path = test_path("x.h5"), *link = test_path("link.h5");
    struct stat facts;
    CHECK_OK(save_version(path, 1, NULL, nothing));
    CHECK(!chmod(path, 0660) && !symlink("x.h5", link));
    CHECK_OK(save_version(link, 2, NULL, nothing));
    CHECK_EQ(version_of(path), 2);
    CHECK(!lstat(link, &facts) && S_ISLNK(facts.st_mode));
    CHECK(!stat(path, &facts) && (facts.st_mode & 0777) == 0660);
}

TEST(a_save_never_writes_through_a_link_in_place_of_its_partial_file)
{
    const char *other = test_path("other"), *partial = test_path("x.h5.uni20-partial");
    write_file(other, "kept", 4);
    for (int hard = 0; hard < 2; ++hard) {
        CHECK_EQ((hard ? link : symlink)(other, partial), 0);
        CHECK_STATUS(save_version(test_path("x.h5"), 1, NULL, nothing), UNI20_ERROR_IO);
        CHECK_EQ(unlink(partial), 0);
    }
    size_t size;
    free(read_file(&size, other));
    CHECK_EQ(size, 4);
}

TEST(a_path_that_cannot_be_used_gets_the_reason)
{
    uni20_checkpoint *file = NULL;
    const char *pipe = test_path("pipe"), *text = test_path("text");
    CHECK_EQ(mkfifo(pipe, 0600), 0);
    CHECK_FAILS(uni20_checkpoint_create(&file, test_path("no/x.h5")), UNI20_ERROR_IO,
                "no/x.h5 cannot be created: No such file");
    CHECK_FAILS(uni20_checkpoint_create(&file, test_path("")), UNI20_ERROR_IO, "not a plain file");
    CHECK_FAILS(uni20_checkpoint_create(&file, pipe), UNI20_ERROR_IO, "not a plain file");
    CHECK_FAILS(uni20_checkpoint_open(&file, pipe), UNI20_ERROR_BAD_FILE, "not a plain file");
    CHECK_FAILS(uni20_checkpoint_open(&file, test_path("a\n.h5")), UNI20_ERROR_NOT_FOUND,
                "a\\x0a.h5 does not exist");
    write_file(text, "", 0);
    CHECK_FAILS(uni20_checkpoint_open(&file, text), UNI20_ERROR_BAD_FILE, "is empty");
    write_file(text, "energy -44.127739893296\n", 24);
    CHECK_FAILS(uni20_checkpoint_open(&file, text), UNI20_ERROR_BAD_FILE, "is not an HDF5 file");
    CHECK_NULL(uni20_checkpoint_open(&file, NULL), "path");
    CHECK_PTR(file, NULL);
}

enum {
    LARGE = 2100
};

/* Gives the first failure. Whatever does load must be right. */
static uni20_status load_everything(uni20_stream *stream, const char *path)
{
    uni20_checkpoint *file = NULL;
    uni20_checkpoint_text model;
    int64_t version = 0;
    uni20_status status = uni20_checkpoint_open(&file, path);
    if (!status && !(status = uni20_checkpoint_get_integer(&version, file, "version")))
        CHECK_EQ(version, 1);
    if (!status && !(status = uni20_checkpoint_get_text(&model, file, "model")))
        CHECK_STR(model.text, "Ising");
    for (int large = 0; large < 2 && !status; ++large) {
        static double values[LARGE];
        uni20_tensor x = UNI20_EMPTY;
        status =
            uni20_checkpoint_load(stream, &x, file, large ? "a/large" : "small", UNI20_ROW_MAJOR);
        if (!status && CHECK_EQ(view_size(&x), large ? LARGE : 3) &&
            CHECK_OK(uni20_download(stream, values, x)))
            for (int i = 0; i < x.extents[0] && CHECK(values[i] == i); ++i)
                continue;
        CHECK_OK(uni20_tensor_destroy(&x));
    }
    CHECK_OK(uni20_checkpoint_close(file));
    return status;
}

/* HDF5 1.10 leaks an object's header if its checksum is wrong, and complains of that at exit. */
const char *__lsan_default_suppressions(void);
const char *__lsan_default_suppressions(void)
{
    return "leak:libhdf5";
}

static void truncate_and_alter(void)
{
    H5dont_atexit();
    rng random = rng_start();
    uni20_stream *stream = test_stream();
    const char *path = test_path("x.h5");
    CHECK_OK(save_version(path, 1, stream, counting_tensor(stream, UNI20_F64, EXTENTS(LARGE))));
    size_t size;
    unsigned char *bytes = read_file(&size, path);
    for (size_t kept = size - 1; kept >= 8; kept = kept * 2 / 3) {
        write_file(path, bytes, kept);
        CHECK_FAILS(load_everything(stream, path), UNI20_ERROR_BAD_FILE, "truncated");
    }
    int noticed = 0;
    for (size_t at = 0; at < size && !tap_failed();
         at += (size_t)rng_between(&random, 1, 20 + (int64_t)at / 30)) {
        const int flip = 1 << rng_between(&random, 0, 7);
        bytes[at] ^= flip;
        write_file(path, bytes, size);
        const uni20_status status = load_everything(stream, path);
        if (status)
            noticed += CHECK_STATUS(status, UNI20_ERROR_BAD_FILE);
        bytes[at] ^= flip;
    }
    CHECK(noticed > 50);
    free(bytes);
    CHECK(!unlink(path) && !rmdir(test_path("")));
}

TEST_IF(needs_host, a_truncated_or_altered_file_never_gives_wrong_values)
{
    test_in_new_process(__func__, truncate_and_alter);
}
