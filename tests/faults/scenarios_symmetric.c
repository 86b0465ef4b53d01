/* Scenarios for legs and symmetric tensors. The input is a matrix of one block, whose data is a
 * subject. The result's variable owns a tensor, which only a call that succeeds may replace. */
#include "sweep.h"

static const uni20_symmetry fermions = {.factors = 1, .fermionic = {true}};
static const uni20_sector sectors[] = {{{{1}}, SUBJECT_EXTENT}};

typedef struct scene {
    subject *x;
    uni20_leg leg;
    uni20_sym_shape shape;
    uni20_sym_tensor like, a, result, second;
    uni20_tensor spectrum;
    uint64_t first_id;
} scene;

static uni20_sym_tensor view_of(const scene *s, const subject *x)
{
    return uni20_sym_view(
        s->like, uni20_reshape(x->tensor, 1, (const int64_t[]){SUBJECT_SIZE}, UNI20_ROW_MAJOR));
}

static void set_scene(scene *s)
{
    *s = (scene){.x = busy_subject(HOME)};
    CHECK_OK(uni20_leg_create(&s->leg, fermions, UNI20_OUT, 1, sectors));
    s->shape = (uni20_sym_shape){2, .legs = {s->leg, uni20_leg_dual(s->leg)}};
    CHECK_OK(uni20_sym_create(main_stream(), &s->like, UNI20_F64, &s->shape));
    CHECK_OK(uni20_sym_create(main_stream(), &s->result, UNI20_F64, &s->shape));
    s->a = view_of(s, s->x);
    s->first_id = s->result.id;
}

static void clear_scene(scene *s)
{
    CHECK_OK(uni20_sym_destroy(&s->result));
    CHECK_OK(uni20_sym_destroy(&s->second));
    CHECK_OK(uni20_sym_destroy(&s->like));
    CHECK_OK(uni20_tensor_destroy(&s->spectrum));
    CHECK_OK(uni20_leg_destroy(&s->leg));
}

/* A call that assigns `s.result`. */
#define RESULT_SCENARIO(obstacle, call, variant, ...)                                              \
    SCENARIO_IF(obstacle, call, variant)                                                           \
    {                                                                                              \
        scene s;                                                                                   \
        set_scene(&s);                                                                             \
        const uni20_status status = ATTEMPT(call(main_stream(), __VA_ARGS__));                     \
        CHECK_OUTPUT(status, s.result.id != s.first_id);                                           \
        CHECK(status == UNI20_OK || (!s.second.id && !s.spectrum.buffer.id));                      \
        clear_scene(&s);                                                                           \
    }

/* A call that uses no device. */
#define HOST_SCENARIO(call, variant, output_type, ...)                                             \
    SCENARIO(call, variant)                                                                        \
    {                                                                                              \
        scene s;                                                                                   \
        output_type output = {0};                                                                  \
        set_scene(&s);                                                                             \
        ATTEMPT(call(&output, __VA_ARGS__));                                                       \
        clear_scene(&s);                                                                           \
    }

static const char *needs_kernels(void)
{
    return the_platform.is_fake ? "the fake runs no kernel" : NULL;
}

static const uni20_truncation two_values = {sizeof two_values, .max_rank = 2};

RESULT_SCENARIO(NULL, uni20_sym_create, of_zeros, &s.result, UNI20_F64,
                &(uni20_sym_shape){.rank = 0})
RESULT_SCENARIO(NULL, uni20_sym_random, normal, &s.result, UNI20_F64, &s.shape, 1)
RESULT_SCENARIO(NULL, uni20_sym_identity, of_a_leg, &s.result, UNI20_F64, s.leg)
RESULT_SCENARIO(needs_kernels, uni20_sym_from_dense, checked, &s.result, &s.shape, s.x->tensor, 0)
RESULT_SCENARIO(NULL, uni20_sym_copy, plain, &s.result, s.a)
RESULT_SCENARIO(NULL, uni20_sym_conjugate, of_its_result, &s.result, s.result)
RESULT_SCENARIO(NULL, uni20_sym_trace, full, &s.result, s.a, "ii->")
RESULT_SCENARIO(NULL, uni20_sym_contract, applied, &s.result, s.a, s.a, "ij,jk->ik")
RESULT_SCENARIO(needs_linalg_kernels, uni20_sym_contract, by_products, &s.result, s.a, s.a,
                "ij,ji->")
RESULT_SCENARIO(needs_linalg_kernels, uni20_sym_einsum, with_a_trace, &s.result, "ij,kk,jl->il", 3,
                ((uni20_sym_tensor[]){s.a, s.a, s.a}))
RESULT_SCENARIO(NULL, uni20_sym_einsum_arrays, of_two, &s.result,
                ((uni20_sym_labels){2, .labels = {0, 2}}), 2,
                ((uni20_sym_operand[]){{s.a, .labels = {0, 1}}, {s.a, .labels = {1, 2}}}))
RESULT_SCENARIO(NULL, uni20_sym_scale_leg, by_a_column, &s.result, s.a, 1,
                uni20_select(s.x->tensor, 1, 0))
RESULT_SCENARIO(NULL, uni20_sym_fuse, both_legs, &s.result, s.a, 0, 2)
RESULT_SCENARIO(NULL, uni20_sym_unfuse, into_one, &s.result, s.a, 0, 1, &s.leg)
RESULT_SCENARIO(needs_linalg_kernels, uni20_sym_svd, truncated, &s.result, &s.spectrum, &s.second,
                NULL, s.a, "ij->im,mj", &two_values)
RESULT_SCENARIO(needs_linalg_kernels, uni20_sym_split, transposed, &s.result, NULL, &s.second, NULL,
                s.a, "ij->jm,mi", &two_values, UNI20_SPLIT_SVD)
RESULT_SCENARIO(needs_linalg_kernels, uni20_sym_eigh, whole, &s.spectrum, &s.result, NULL, s.a,
                "ij->im", NULL)
RESULT_SCENARIO(needs_linalg_kernels, uni20_sym_qr, plain, &s.result, &s.second, s.a, "ij->im,mj")

HOST_SCENARIO(uni20_leg_get_sector, first, uni20_sector, s.leg, 0)
HOST_SCENARIO(uni20_sym_get_shape, of_a_view, uni20_sym_shape, s.a)
HOST_SCENARIO(uni20_sym_get_block, first, uni20_sym_block, s.a, 0)
HOST_SCENARIO(uni20_sym_count, of_a_matrix, int64_t, &(int64_t){0}, &s.shape)

SCENARIO(uni20_sym_permute, into_a_view)
{
    scene s;
    set_scene(&s);
    subject *y = busy_subject(HOME);
    uni20_sym_tensor view = view_of(&s, y);
    y->if_written = s.x->value;
    ATTEMPT(uni20_sym_permute(main_stream(), &view, s.a, "ij*->ji"));
    clear_scene(&s);
}

SCENARIO(uni20_sym_to_dense, into_a_subject)
{
    scene s;
    set_scene(&s);
    subject *y = busy_subject(HOME);
    y->if_written = s.x->value;
    ATTEMPT(uni20_sym_to_dense(main_stream(), y->tensor, s.a));
    clear_scene(&s);
}

SCENARIO(uni20_sym_print, one_block)
{
    scene s;
    set_scene(&s);
    FILE *file = fopen("/dev/null", "w");
    ATTEMPT(uni20_sym_print(main_stream(), file, s.a));
    CHECK_EQ(fclose(file), 0);
    clear_scene(&s);
}

SCENARIO(uni20_sym_destroy, the_last_tensor)
{
    scene s;
    set_scene(&s);
    CHECK_OK(uni20_sym_conjugate(main_stream(), &s.result, s.a));
    CHECK_OK(uni20_sym_destroy(&s.like));
    ATTEMPT(uni20_sym_destroy(&s.result), .never_fails = true);
    clear_scene(&s);
}

SCENARIO(uni20_leg_create, of_one_sector)
{
    uni20_leg leg = {0};
    const uni20_status status = ATTEMPT(uni20_leg_create(&leg, fermions, UNI20_IN, 1, sectors));
    CHECK_OUTPUT(status, leg.id);
    CHECK_OK(uni20_leg_destroy(&leg));
}

SCENARIO(uni20_leg_get_info, of_one_sector)
{
    uni20_leg leg;
    uni20_leg_info info = {.struct_size = sizeof info};
    CHECK_OK(uni20_leg_create(&leg, fermions, UNI20_IN, 1, sectors));
    ATTEMPT(uni20_leg_get_info(&info, leg));
    CHECK_OK(uni20_leg_destroy(&leg));
}

SCENARIO(uni20_leg_destroy, unused)
{
    uni20_leg leg;
    CHECK_OK(uni20_leg_create(&leg, fermions, UNI20_IN, 1, sectors));
    ATTEMPT(uni20_leg_destroy(&leg), .never_fails = true);
}
