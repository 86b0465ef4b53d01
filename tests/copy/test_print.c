/* Tensors as text. */
#include <fcntl.h>
#include <locale.h>
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <uni20/uni20.h>

#include "tests/support/support.h"
#include "tests/support/views.h"

static char *text_of(uni20_stream *stream, uni20_tensor x)
{
    char *text = NULL;
    size_t length = 0;
    FILE *file = open_memstream(&text, &length);
    CHECK_OK(uni20_print(stream, file, x));
    CHECK_EQ(fclose(file), 0);
    return text;
}

static void check_text(uni20_stream *stream, uni20_tensor x, const char *want)
{
    char *text = text_of(stream, x);
    CHECK_STR(text, want);
    free(text);
}

TEST(values_are_nested_by_axis)
{
    uni20_stream *s = test_stream();
    check_text(s, counting_tensor(s, UNI20_F32, 0, NULL), "f32 ()\n0\n");
    check_text(s, counting_tensor(s, UNI20_F64, EXTENTS(2, 0)), "f64 (2, 0)\n[]\n");
    check_text(s, counting_tensor(s, UNI20_F64, EXTENTS(8)), "f64 (8)\n[0, 1, 2, 3, 4, 5, 6, 7]\n");
    check_text(s, counting_tensor(s, UNI20_F32, EXTENTS(2, 2, 1)),
               "f32 (2, 2, 1)\n[[[0],\n  [1]],\n [[2],\n  [3]]]\n");
    check_text(s, counting_tensor(s, UNI20_C64, EXTENTS(2)), "c64 (2)\n[0+1i, 2+3i]\n");
    check_text(s, uni20_adjoint(counting_tensor(s, UNI20_C128, EXTENTS(2, 2))),
               "c128 (2, 2)\n[[0-1i, 4-5i],\n [2-3i, 6-7i]]\n");
}

TEST(numbers_read_back_as_themselves)
{
    uni20_stream *s = test_stream();
    const uni20_tensor x = counting_tensor(s, UNI20_F32, EXTENTS(4));
    const uni20_tensor y = counting_tensor(s, UNI20_F64, EXTENTS(3));
    CHECK_OK(uni20_upload(s, x, (float[]){0.1F, 1.0F / 3, -INFINITY, NAN}));
    CHECK_OK(uni20_upload(s, y, (double[]){0.1, 0.1 + 0.2, -1e-300}));
    check_text(s, x, "f32 (4)\n[0.1, 0.33333334, -inf, nan]\n");
    check_text(s, y, "f64 (3)\n[0.1, 0.30000000000000004, -1e-300]\n");
}

TEST(a_large_tensor_shows_the_ends_of_its_long_axes)
{
    uni20_stream *s = test_stream();
    const uni20_tensor x = counting_tensor(s, UNI20_F32, EXTENTS(1000, 2));
    check_text(s, uni20_transpose(uni20_reverse(x, 0)),
               "f32 (2, 1000)\n[[1998, 1996, 1994, ..., 4, 2, 0],\n"
               " [1999, 1997, 1995, ..., 5, 3, 1]]\n");
    check_text(s, uni20_broadcast(uni20_select(x, 0, 1), EXTENTS(1000000000000, 2)),
               "f32 (1000000000000, 2)\n[[2, 3],\n [2, 3],\n [2, 3],\n ...,\n"
               " [2, 3],\n [2, 3],\n [2, 3]]\n");
}

TEST(a_summary_is_short_at_any_rank)
{
    uni20_stream *s = test_stream();
    const uni20_tensor pair = counting_tensor(s, UNI20_F32, EXTENTS(2));
    int64_t twos[UNI20_MAX_RANK];
    for (int rank = 1; rank <= 60 && !tap_failed(); ++rank) {
        twos[rank - 1] = 2;
        char *text = text_of(s, uni20_broadcast(pair, rank, twos));
        CHECK(strlen(text) < 20000);
        CHECK_EQ(strstr(text, "...") != NULL, rank >= 10);
        free(text);
    }
}

TEST(a_summary_shows_fewer_indices_of_its_outer_axes)
{
    uni20_stream *s = test_stream();
    char *text = text_of(s, counting_tensor(s, UNI20_F32, EXTENTS(3, 10, 10, 10, 10)));
    CHECK(strstr(text, "\n[[[[[0, 1, 2, ..., 7, 8, 9],\n"));
    CHECK(strstr(text, " 999]]],\n  ...,\n  [[[9000, "));
    CHECK(strstr(text, " 9999]]]],\n ...]\n"));
    free(text);
}

TEST(numbers_have_decimal_points_in_any_locale)
{
    uni20_stream *s = test_stream();
    const uni20_tensor x = counting_tensor(s, UNI20_F64, EXTENTS(3));
    CHECK_OK(uni20_upload(s, x, (double[]){1.5, 2, 3.25}));
    char folder[] = "/tmp/uni20-locale-XXXXXX", number[8];
    if (!CHECK(mkdtemp(folder)))
        return;
    /* Few machines have the locale compiled. NOLINTBEGIN(cert-env33-c,concurrency-mt-unsafe) */
    setenv("LOCPATH", folder, 1);
    if (system("localedef -i de_DE -f ISO-8859-1 \"$LOCPATH/commas\" 2>/dev/null") == 0 &&
        CHECK(setlocale(LC_NUMERIC, "commas"))) {
        check_text(s, x, "f64 (3)\n[1.5, 2, 3.25]\n");
        (void)snprintf(number, sizeof number, "%g", 1.5);
        CHECK_STR(number, "1,5");
        CHECK(setlocale(LC_NUMERIC, "C"));
    } else {
        tap_skip("localedef cannot make a German locale; install the locales package");
    }
    CHECK_EQ(system("rm -r \"$LOCPATH\""), 0);
    unsetenv("LOCPATH");
    /* NOLINTEND(cert-env33-c,concurrency-mt-unsafe) */
}

typedef struct slow_reader {
    pthread_t writer;
    int descriptor;
    size_t length;
    char text[1 << 15];
} slow_reader;

static void ignore_signal(int number)
{
    (void)number;
}

/* Interrupts the writer before each read, and keeps all but the zeros that filled the pipe. */
static void *interrupt_and_read(void *argument)
{
    slow_reader *reader = argument;
    char bytes[4096];
    for (ssize_t count = 1; count > 0;) {
        usleep(2000);
        pthread_kill(reader->writer, SIGUSR1);
        usleep(2000);
        count = read(reader->descriptor, bytes, sizeof bytes);
        for (ssize_t i = 0; i < count; ++i)
            if (bytes[i] && reader->length + 1 < sizeof reader->text)
                reader->text[reader->length++] = bytes[i];
    }
    return NULL;
}

static void print_to_full_pipe(uni20_stream *s, uni20_tensor x, const char *before, int flags)
{
    static const char zeros[4096];
    int ends[2];
    if (!CHECK_EQ(pipe(ends), 0))
        return;
    fcntl(ends[1], F_SETFL, O_NONBLOCK);
    while (write(ends[1], zeros, sizeof zeros) > 0)
        continue;
    fcntl(ends[1], F_SETFL, flags);
    FILE *file = fdopen(ends[1], "w");
    CHECK(fputs(before, file) >= 0);
    slow_reader reader = {.writer = pthread_self(), .descriptor = ends[0]};
    pthread_t thread;
    CHECK_EQ(pthread_create(&thread, NULL, interrupt_and_read, &reader), 0);
    CHECK_OK(uni20_print(s, file, x));
    CHECK_EQ(fclose(file), 0);
    pthread_join(thread, NULL);
    close(ends[0]);
    char *want = text_of(s, x);
    CHECK(strncmp(reader.text, before, strlen(before)) == 0);
    CHECK(strcmp(reader.text + strlen(before), want) == 0);
    free(want);
}

TEST(a_print_to_a_full_pipe_completes_when_signals_arrive)
{
    uni20_stream *s = test_stream();
    const uni20_tensor x = counting_tensor(s, UNI20_C128, EXTENTS(1000));
    struct sigaction interrupting = {.sa_handler = ignore_signal}, old;
    sigaction(SIGUSR1, &interrupting, &old);
    print_to_full_pipe(s, x, "", 0);
    print_to_full_pipe(s, x, "x = ", 0);
    print_to_full_pipe(s, x, "x = ", O_NONBLOCK);
    sigaction(SIGUSR1, &old, NULL);
}

TEST(a_print_that_cannot_be_done_says_why)
{
    uni20_stream *s = test_stream();
    const uni20_tensor x = counting_tensor(s, UNI20_F32, EXTENTS(100));
    char text[8] = "";
    FILE *file = fmemopen(text, sizeof text, "w");
    uni20_access held;
    CHECK_FAILS(uni20_print(s, NULL, x), UNI20_ERROR_NULL_ARGUMENT, "file");
    CHECK_FAILS(uni20_print(NULL, file, x), UNI20_ERROR_NULL_ARGUMENT, "stream");
    CHECK_FAILS(uni20_print(s, file, uni20_imag(x)), UNI20_ERROR_DTYPE, "uni20_imag");
    CHECK_OK(uni20_acquire_write_access_sync(&held, x));
    CHECK_FAILS(uni20_print(s, file, x), UNI20_ERROR_BUSY, "tensor");
    CHECK_OK(uni20_release(&held));
    CHECK_EQ(ftell(file), 0);
    CHECK_FAILS(uni20_print(s, file, x), UNI20_ERROR_IO, "file cannot be written");
    (void)fclose(file);
}
