/* A power iteration on a matrix whose rows are shared out among MPI ranks.
 *
 * Each rank multiplies its rows by the whole vector, and an all-gather joins the products. The
 * matrix is a[i, j] = min(i, j), counting from 1. Its largest eigenvalue is
 * 1 / (2 sin(pi / (4 n + 2)))^2, about nine times the next. */
#include <math.h>
#include <stdlib.h>

#include "job.h"
#include "team.h"

static const char usage[] =
    "Usage: mpiexec -n RANKS distributed [--size N] [--steps K] [--device NAME]\n"
    "Finds the largest eigenvalue of the matrix min(i, j) by a power iteration, with the rows\n"
    "shared out among the ranks, and prints `eigenvalue <value>`. Unless the device's name has a\n"
    "number, the ranks on a machine take its GPUs in turn.\n"
    "\n"
    "  --size N       rows and columns, 1 to 1000000 (default: 1009)\n"
    "  --steps K      multiplications, 1 to 1000000 (default: 20)\n";

static int64_t least(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static uni20_tensor filled_column(uni20_stream *stream, int64_t rows, double value)
{
    uni20_tensor x;
    check(uni20_tensor_create(&x, stream, UNI20_F64, 2, (int64_t[]){rows, 1}, UNI20_ROW_MAJOR));
    check(uni20_fill(stream, x, &value));
    return x;
}

static uni20_tensor matrix_rows(uni20_stream *stream, int64_t first, int64_t rows, int64_t size)
{
    uni20_tensor a;
    check(uni20_tensor_create(&a, stream, UNI20_F64, 2, (int64_t[]){rows, size}, UNI20_ROW_MAJOR));
    double *values = allocate(rows * size, sizeof *values);
    for (int64_t i = 0; i < rows; ++i)
        for (int64_t j = 0; j < size; ++j)
            values[i * size + j] = (double)(least(first + i, j) + 1);
    check(uni20_upload(stream, a, values));
    free(values);
    return a;
}

static double largest_eigenvalue(team *t, uni20_stream *stream, int64_t size, int64_t steps)
{
    /* An all-gather needs equal blocks, so the last ones end in padding. */
    const int64_t block = (size + t->ranks - 1) / t->ranks;
    const int64_t first = least(t->rank * block, size), rows = least(block, size - first);
    fprintf(stderr, "rank %d: %lld rows on %s, gathered by %s\n", t->rank, (long long)rows,
            uni20_device_name(t->device), team_transport(t));

    uni20_tensor a = matrix_rows(stream, first, rows, size), norm;
    uni20_tensor part = filled_column(stream, block, 0);
    uni20_tensor whole = filled_column(stream, block * t->ranks, 1 / sqrt((double)size));
    check(uni20_tensor_create(&norm, stream, UNI20_F64, 0, NULL, UNI20_ROW_MAJOR));
    const uni20_tensor x = uni20_slice(whole, 0, 0, size, 1), y = uni20_slice(part, 0, 0, rows, 1);

    /* The norm stays on the device, so only the collective could make the host wait. */
    for (int64_t step = 0; step < steps; ++step) {
        check(uni20_gemm(stream, y, 1, a, x, 0));
        team_all_gather(t, whole, part);
        check(uni20_norm(stream, norm, x));
        check(uni20_divide(stream, x, x, norm));
    }
    double eigenvalue;
    check(uni20_download(stream, &eigenvalue, norm));

    uni20_tensor *spent[] = {&a, &part, &whole, &norm};
    for (int i = 0; i < 4; ++i)
        check(uni20_tensor_destroy(spent[i]));
    return eigenvalue;
}

int main(int argc, char **argv)
{
    int64_t size = 1009, steps = 20;
    const program_option options[] = {
        {"--size", 1, 1e6, .whole = &size},
        {"--steps", 1, 1e6, .whole = &steps},
    };
    offer_help(argc, argv, usage);
    job_start();
    team t = team_create(read_options(argc, argv, options, 2));
    job_require_same(size, "the ranks were given different values of --size");
    job_require_same(steps, "the ranks were given different values of --steps");

    uni20_stream *stream;
    check(uni20_stream_create(&stream, t.device));
    const double eigenvalue = largest_eigenvalue(&t, stream, size, steps);
    if (t.rank == 0)
        printf("eigenvalue %.15g\n", eigenvalue);
    check(uni20_stream_destroy(stream));
    team_destroy(&t);
    job_finish();
    return EXIT_SUCCESS;
}
