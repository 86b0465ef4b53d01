/* Every operation, over many shapes, on a fake T4: the smallest GPU that CUDA 13 supports. The fake
 * checks each launch against its limits, so a new kernel of an operation needs nothing here. */
#include <uni20/uni20.h>

#include "fake_cuda.h"
#include "tests/support/tap.h"
#include "tests/support/views.h"

enum {
    MOST_TENSORS = 8,
    MOST_BLOCKS = 400
};

/* Round the edges of tiles, and of what fits into shared memory. */
static const int64_t extents[] = {1,   2,   3,   4,   8,   12,  16,   17,  32,  33,
                                  45,  48,  63,  64,  65,  80,  90,   96,  110, 128,
                                  129, 160, 200, 256, 300, 512, 1024, 2048};

static uni20_device *device;
static uni20_stream *stream;
static uni20_tensor tensors[MOST_TENSORS];
static int tensor_count;
static uni20_dtype dtype;
static rng source;

static void close_t4(void)
{
    CHECK_OK(uni20_stream_destroy(stream));
    CHECK_OK(uni20_device_close(device));
}

static const char *on_a_t4(void)
{
    if (!device) {
        fake.model = (fake_model){75, 40, 64 << 10, 1024, 16};
        fake_kernels_measure("tests/faults/sm_75.txt");
        CHECK_OK(uni20_device_open(&device, "cuda"));
        CHECK_OK(uni20_stream_create(&stream, device));
        tap_after_all(close_t4);
    }
    source = rng_start();
    return NULL;
}

/* Runs `trial` for each dtype in turn, and destroys the tensors that it made. */
static void repeat(int rounds, void (*trial)(void))
{
    for (int i = 0; i < 4 * rounds && !tap_failed(); ++i) {
        dtype = (uni20_dtype)(UNI20_F32 + i % 4);
        trial();
        while (tensor_count)
            CHECK_OK(uni20_tensor_destroy(&tensors[--tensor_count]));
    }
}

static int64_t any_extent(int64_t most)
{
    int64_t extent;
    do
        extent = extents[rng_between(&source, 0, COUNT_OF(extents) - 1)];
    while (extent > most);
    return extent;
}

static uni20_tensor dense(uni20_dtype type, int rank, const int64_t *sizes)
{
    uni20_tensor *made = &tensors[tensor_count++];
    CHECK_OK(uni20_tensor_create(made, stream, type, rank, sizes,
                                 rng_one_in(&source, 2) ? UNI20_ROW_MAJOR : UNI20_COLUMN_MAJOR));
    return *made;
}

static uni20_tensor any_view(uni20_dtype type, const shape *of, bool input)
{
    if (rng_one_in(&source, 2))
        return dense(type, of->rank, of->extents);
    int64_t storage;
    uni20_tensor view = random_layout(&storage, &source, type, of, input);
    if (storage > 1 << 22)
        return dense(type, of->rank, of->extents);
    view.buffer = dense(type, 1, &storage).buffer;
    return view;
}

static shape any_shape(void)
{
    if (rng_one_in(&source, 2))
        return random_shape(&source, 1 << 20);
    return shape_of(EXTENTS(any_extent(2048), any_extent(512), any_extent(4)));
}

static void map(void)
{
    const shape of = any_shape();
    const uni20_tensor out = any_view(dtype, &of, false), x = any_view(dtype, &of, true),
                       y = any_view(dtype, &of, true),
                       real = any_view(uni20_dtype_real(dtype), &of, false);
    CHECK_OK(uni20_copy(stream, out, x));
    CHECK_OK(uni20_fill(stream, out, 1.0));
    CHECK_OK(uni20_scale(stream, out, 2, x));
    CHECK_OK(uni20_axpby(stream, out, 2, x, 3));
    CHECK_OK(uni20_add(stream, out, x, y));
    CHECK_OK(uni20_subtract(stream, out, x, y));
    CHECK_OK(uni20_multiply(stream, out, x, y));
    CHECK_OK(uni20_multiply_real(stream, out, x, real));
    CHECK_OK(uni20_divide(stream, out, x, y));
    CHECK_OK(uni20_negate(stream, out, x));
    CHECK_OK(uni20_square(stream, out, x));
    CHECK_OK(uni20_reciprocal(stream, out, x));
    CHECK_OK(uni20_sqrt(stream, out, x));
    CHECK_OK(uni20_exp(stream, out, x));
    CHECK_OK(uni20_abs(stream, real, x));
    CHECK_OK(uni20_conj_in_place(stream, out));
    CHECK_OK(uni20_random_uniform(stream, out, 1));
    CHECK_OK(uni20_random_normal(stream, out, 1));
    const uni20_dtype wider = random_dtype(&source);
    if (uni20_dtype_is_complex(wider) || !uni20_dtype_is_complex(dtype))
        CHECK_OK(uni20_convert(stream, any_view(wider, &of, false), x));
}

TEST_IF(on_a_t4, copies_and_elementwise_operations_fit)
{
    repeat(300, map);
}

static void reduce(void)
{
    const shape of = any_shape();
    const uni20_tensor x = any_view(dtype, &of, true), y = any_view(dtype, &of, true);
    const uni20_tensor out = dense(dtype, 0, NULL), real = dense(uni20_dtype_real(dtype), 0, NULL);
    CHECK_OK(uni20_sum(stream, out, x));
    CHECK_OK(uni20_dot(stream, out, x, y));
    CHECK_OK(uni20_norm(stream, real, x));
    CHECK_OK(uni20_max_abs(stream, real, x));
    shape kept = {0};
    int axes[UNI20_MAX_RANK], count = 0;
    for (int axis = 0; axis < of.rank; ++axis)
        if (rng_one_in(&source, 2))
            axes[count++] = axis;
        else
            kept.extents[kept.rank++] = of.extents[axis];
    CHECK_OK(uni20_sum_axes(stream, any_view(dtype, &kept, false), x, count, axes));
}

TEST_IF(on_a_t4, reductions_fit)
{
    repeat(300, reduce);
}

static void contract(void)
{
    const int64_t p = any_extent(8), i = any_extent(512), j = any_extent(512), k = any_extent(300);
    const shape c = shape_of(EXTENTS(p, i, j)), a = shape_of(EXTENTS(p, i, k)),
                b = shape_of(EXTENTS(k, j));
    CHECK_OK(uni20_contract(stream, any_view(dtype, &c, false), 2, any_view(dtype, &a, true),
                            any_view(dtype, &b, true), (int)rng_one_in(&source, 2), "pik,kj->pij"));
    const shape deep = shape_of(EXTENTS(p, any_extent(2048) * any_extent(64)));
    const uni20_tensor x = any_view(dtype, &deep, true);
    CHECK_OK(uni20_contract(stream, dense(dtype, EXTENTS(p, p)), 1, x, x, 0, "ik,jk->ij"));
}

TEST_IF(on_a_t4, contractions_fit)
{
    repeat(1000, contract);
}

/* The blocks of a ragged operand, which follow one another in a buffer. */
typedef struct blocks {
    uni20_tensor views[MOST_BLOCKS];
    uni20_buffer buffer;
} blocks;

static int64_t count, ms[MOST_BLOCKS], ns[MOST_BLOCKS], ks[MOST_BLOCKS];

/* One block, a few, or more than the GPU has room for at once. */
static void choose_blocks(void)
{
    static const int64_t counts[] = {1, 1, 1, 5, 40, MOST_BLOCKS},
                         sides[] = {2048, 300, 129, 300, 129, 33};
    const int64_t choice = rng_between(&source, 0, COUNT_OF(counts) - 1);
    const int64_t most = rng_one_in(&source, 2) ? sides[choice] : any_extent(sides[choice]);
    count = counts[choice];
    for (int64_t i = 0; i < count; ++i) {
        ms[i] = any_extent(most < 1024 ? most : 1024);
        ns[i] = rng_one_in(&source, 2) ? ms[i] : any_extent(most);
        ks[i] = ms[i] < ns[i] ? ms[i] : ns[i];
    }
}

/* Without `columns`, they are real vectors. */
static void lay_out(blocks *made, const int64_t *rows, const int64_t *columns)
{
    const uni20_dtype type = columns ? dtype : uni20_dtype_real(dtype);
    const bool transposed = columns && rng_one_in(&source, 2);
    int64_t size = 0;
    for (int64_t i = 0; i < count; ++i)
        size += rows[i] * (columns ? columns[i] : 1);
    made->buffer = dense(type, 1, &size).buffer;
    for (int64_t i = 0, at = 0; i < count; ++i) {
        const int64_t n = columns ? columns[i] : 1;
        made->views[i] = uni20_view(made->buffer, type, at, columns ? 2 : 1, INT64S(rows[i], n),
                                    transposed ? INT64S(1, rows[i]) : INT64S(n, 1));
        at += rows[i] * n;
    }
}

static blocks a, left, right, values, other;

static void run_batches(void)
{
    uni20_batch *batch = NULL;
    choose_blocks();
    lay_out(&a, ms, ns), lay_out(&other, ms, ns), lay_out(&left, ms, ks), lay_out(&right, ks, ns);
    CHECK_OK(uni20_batch_create(&batch, stream, count, a.views, other.views));
    CHECK_OK(uni20_batch_copy(stream, batch, a.buffer, other.buffer));
    CHECK_OK(
        uni20_batch_axpby(stream, batch, a.buffer, 2, other.buffer, (int)rng_one_in(&source, 2)));
    CHECK_OK(uni20_batch_fill(stream, batch, a.buffer, 1));
    CHECK_OK(uni20_batch_dot(stream, batch, dense(dtype, 0, NULL), a.buffer, other.buffer));
    CHECK_OK(uni20_batch_norm(stream, batch, dense(uni20_dtype_real(dtype), 0, NULL), a.buffer));
    CHECK_OK(uni20_batch_destroy(batch));
    CHECK_OK(uni20_batch_create_gemm(&batch, stream, count, a.views, left.views, right.views));
    CHECK_OK(uni20_batch_gemm(stream, batch, a.buffer, 2, left.buffer, right.buffer, 1));
    CHECK_OK(uni20_batch_destroy(batch));
}

TEST_IF(on_a_t4, ragged_operations_fit)
{
    repeat(150, run_batches);
}

/* Since no kernel runs, the library may find that a result fails its checks. */
static void check_launched(uni20_status status)
{
    if (status != UNI20_ERROR_NOT_CONVERGED)
        CHECK_OK(status);
}

static void factorize(void)
{
    int64_t ranks[MOST_BLOCKS];
    choose_blocks();
    lay_out(&a, ms, ns), lay_out(&left, ms, ks), lay_out(&right, ks, ns),
        lay_out(&values, ks, NULL);
    check_launched(uni20_ragged_svd(stream, count, left.views, values.views, right.views, NULL,
                                    a.views, NULL));
    check_launched(uni20_ragged_svd_truncated(stream, count, left.views, values.views, right.views,
                                              ranks, NULL, NULL, a.views, NULL, NULL));
    check_launched(uni20_ragged_qr(stream, count, left.views, right.views, NULL, a.views));
    check_launched(uni20_svd_values(stream, values.views[0], a.views[0], NULL));
    check_launched(uni20_lq(stream, left.views[0], right.views[0], a.views[0]));
    lay_out(&a, ks, ks), lay_out(&other, ks, ks);
    check_launched(uni20_ragged_eigh(stream, count, values.views, other.views, NULL, a.views));
}

TEST_IF(on_a_t4, factorizations_fit)
{
    repeat(60, factorize);
}

/* It needs the tests above. A kernel that is only for larger GPUs is rightly left out. */
TEST_IF(on_a_t4, those_shapes_reach_most_kernels)
{
    CHECK(fake_kernels_launched() > 0.75);
}
