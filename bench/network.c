/* Contractions of many tensors, beside torch.einsum. Each call finds its order again, as PyTorch's
 * does. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bench/contract_cases.h"

enum {
    CALLS = 3,
    SAMPLES = 9,
    MOST = 16 /* operands */
};

typedef struct network_case {
    contract_case sizes; /* its name, text and extents */
    char equation[BENCH_CASE_TEXT];
    int count;
    char labels[MOST + 1][UNI20_MAX_RANK + 1]; /* of the operands, and then of the result */
} network_case;

typedef struct problem {
    const network_case *of;
    uni20_stream *stream;
    uni20_scope *scope;
    uni20_dtype dtype;
    uni20_tensor tensors[MOST + 1];
} problem;

static const char *parse_case(void *made, char *const fields[BENCH_CASE_FIELDS])
{
    network_case *c = made;
    snprintf(c->sizes.name, sizeof c->sizes.name, "%s", fields[0]);
    if (!contract_extents_parse(&c->sizes, fields[2]))
        return "expected positive extents such as i=2,j=3,k=4";
    snprintf(c->equation, sizeof c->equation, "%s", fields[1]);
    const char *at = strstr(c->equation, "->") ? c->equation : NULL;
    for (; at && c->count <= MOST; ++c->count) {
        for (int rank = 0; rank<UNI20_MAX_RANK && * at> 0 && *at < CONTRACT_LETTERS &&
                           c->sizes.extents[(int)*at] > 0;)
            c->labels[c->count][rank++] = *at++;
        if (!*at)
            return bench_case_text(c->sizes.text, fields);
        at = *at == ',' ? at + 1 : strncmp(at, "->", 2) == 0 ? at + 2 : NULL;
    }
    return "expected labels such as ab,bc,c->a, each with an extent, for up to 16 operands";
}

static uni20_tensor make_tensor(const problem *p, const char *labels)
{
    int64_t extents[UNI20_MAX_RANK];
    int rank = 0;
    for (; labels[rank]; ++rank)
        extents[rank] = p->of->sizes.extents[(int)labels[rank]];
    uni20_tensor made;
    BENCH_OK(uni20_tensor_create(&made, p->stream, p->dtype, rank, extents, UNI20_ROW_MAJOR));
    BENCH_OK(uni20_scope_adopt(p->scope, &made));
    return made;
}

static void run(void *context)
{
    const problem *p = context;
    BENCH_OK(uni20_einsum(p->stream, p->tensors[p->of->count], 1, 0, p->of->equation, p->of->count,
                          p->tensors));
}

/* Element i of a label's vector, to a power. */
static double weight(int label, int64_t i, int power)
{
    return pow(1 + 0.5 * sin((double)(label + i * i)), power);
}

/* Sets x to `scale` times the outer product of its labels' vectors, each to its power. */
static void fill_outer(const problem *p, uni20_tensor x, const char *labels, double scale,
                       const int *powers)
{
    BENCH_OK(uni20_fill(p->stream, x, (const void *)&(uni20_c128){scale, 0}));
    for (int axis = 0; axis < x.rank; ++axis) {
        const int label = (unsigned char)labels[axis];
        double *values = bench_allocate((size_t)x.extents[axis], sizeof *values);
        for (int64_t i = 0; i < x.extents[axis]; ++i)
            values[i] = weight(label, i, powers ? powers[label] : 1);
        uni20_tensor vector = uni20_real(make_tensor(p, (const char[]){labels[axis], 0}));
        BENCH_OK(uni20_upload(p->stream, vector, values));
        free(values);
        int64_t extents[UNI20_MAX_RANK];
        for (int other = 0; other < x.rank; ++other)
            extents[other] = other == axis ? x.extents[axis] : 1;
        vector = uni20_reshape(vector, x.rank, extents, UNI20_ROW_MAJOR);
        BENCH_OK(uni20_multiply(p->stream, uni20_real(x), uni20_real(x), vector));
    }
}

static double norm_of(const problem *p, uni20_tensor x)
{
    const uni20_tensor norm = uni20_real(make_tensor(p, ""));
    double value;
    BENCH_OK(uni20_norm(p->stream, norm, x));
    BENCH_OK(uni20_download(p->stream, &value, norm));
    return value;
}

/* A network of outer products is an outer product, times a sum for each label that it lacks. */
static void check(problem *p)
{
    const network_case *c = p->of;
    const char *kept = c->labels[c->count];
    int powers[CONTRACT_LETTERS] = {0};
    for (int k = 0; k < c->count; ++k) {
        fill_outer(p, p->tensors[k], c->labels[k], 1, NULL);
        for (const char *label = c->labels[k]; *label; ++label)
            ++powers[(int)*label];
    }
    double scale = 1;
    for (int label = 1; label < CONTRACT_LETTERS; ++label) {
        double sum = 0;
        for (int64_t i = 0; i < c->sizes.extents[label]; ++i)
            sum += weight(label, i, powers[label]);
        scale *= powers[label] && !strchr(kept, label) ? sum : 1;
    }
    const uni20_tensor wanted = make_tensor(p, kept);
    fill_outer(p, wanted, kept, scale, powers);
    run(p);
    const double size = norm_of(p, wanted);
    BENCH_OK(uni20_subtract(p->stream, wanted, wanted, p->tensors[c->count]));
    if (!(norm_of(p, wanted) <= 1e-10 * size))
        bench_fail("the network %s is wrong in %s", c->sizes.name, uni20_dtype_name(p->dtype));
}

/* Gives PyTorch's time over ours, or a NaN if there is no PyTorch. */
static double time_case(uni20_stream *stream, const network_case *c, uni20_dtype dtype,
                        bench_torch *torch)
{
    problem p = {.of = c, .stream = stream, .dtype = dtype};
    BENCH_OK(uni20_scope_create(&p.scope));
    for (int k = 0; k <= c->count; ++k) {
        p.tensors[k] = make_tensor(&p, c->labels[k]);
        BENCH_OK(uni20_random_normal(stream, p.tensors[k], (uint64_t)k));
    }
    char *question = bench_format("%s %s", uni20_dtype_name(dtype), c->sizes.text);
    bench_task tasks[] = {{.run = run, .context = &p},
                          {.seconds = NAN, .torch = torch, .question = question}};
    bench_compare(tasks, torch ? 2 : 1,
                  (bench_timing){BENCH_DEVICE, uni20_stream_native(stream), CALLS, SAMPLES});
    free(question);
    check(&p);
    BENCH_OK(uni20_scope_destroy(p.scope));
    const double ratio = tasks[1].seconds / tasks[0].seconds;
    bench_note("%-16s %-5s %9.1f %11.3f", c->sizes.name, uni20_dtype_name(dtype),
               1e6 * tasks[0].seconds, ratio);
    return ratio;
}

void bench_network(const bench_setup *setup)
{
    int count;
    char *path = bench_find("network_cases.txt");
    network_case *cases = bench_read_cases(&count, path, sizeof *cases, parse_case);
    bench_torch *torch = bench_torch_start("network_torch.py");
    uni20_stream *stream;
    BENCH_OK(uni20_stream_create(&stream, setup->device));
    double log_sum = 0;
    bench_note("\n%-16s %-5s %9s %11s", "network", "type", "us", "vs PyTorch");
    for (int i = 0; i < 2 * count; ++i)
        log_sum += log(time_case(stream, &cases[i / 2], i % 2 ? UNI20_C128 : UNI20_F64, torch));
    if (torch)
        bench_report("einsum_network", exp(log_sum / (2 * count)));
    bench_torch_stop(torch);
    BENCH_OK(uni20_stream_destroy(stream));
    free(cases);
    free(path);
}
