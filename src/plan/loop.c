#include <uni20/kernel/loop.h>

#include <stdlib.h>
#include <string.h>

/* Walks the axis from its other end. */
static void reverse_axis(uni20__loop *loop, uni20__loop_axis *axis)
{
    for (int k = 0; k < loop->operands; ++k) {
        loop->data[k] += (axis->extent - 1) * axis->strides[k];
        axis->strides[k] = -axis->strides[k];
    }
}

static void insert_axis(uni20__loop *loop, const uni20__loop_axis *axis)
{
    int at = loop->rank++;
    for (; at > 0 && loop->axes[at - 1].strides[0] > axis->strides[0]; --at)
        loop->axes[at] = loop->axes[at - 1];
    loop->axes[at] = *axis;
}

static bool continues(const uni20__loop_axis *inner, const uni20__loop_axis *outer, int operands)
{
    for (int k = 0; k < operands; ++k) {
        int64_t end;
        if (__builtin_mul_overflow(inner->strides[k], inner->extent, &end) ||
            end != outer->strides[k])
            return false;
    }
    return true;
}

int uni20__axes_merge(uni20__loop_axis *axes, int count, int operands)
{
    int kept = count > 0;
    for (int a = 1; a < count; ++a) {
        if (continues(&axes[kept - 1], &axes[a], operands))
            axes[kept - 1].extent *= axes[a].extent;
        else
            axes[kept++] = axes[a];
    }
    return kept;
}

/* Makes a loop of no element or of one. */
static void make_trivial(uni20__loop *loop, int64_t size)
{
    loop->rank = 1;
    loop->size = size;
    loop->axes[0] = (uni20__loop_axis){.extent = size};
    for (int k = 0; k < loop->operands; ++k)
        loop->axes[0].strides[k] = loop->element_sizes[k];
}

static bool is_empty(int rank, const int64_t *extents)
{
    for (int a = 0; a < rank; ++a)
        if (extents[a] == 0)
            return true;
    return false;
}

void uni20__loop_init(uni20__loop *loop, int rank, const int64_t *extents,
                      const uni20__loop_operand *operands, int count)
{
    loop->rank = 0;
    loop->operands = count;
    loop->size = 1;
    for (int k = 0; k < count; ++k) {
        loop->data[k] = operands[k].data;
        loop->element_sizes[k] = operands[k].element_size;
    }
    if (is_empty(rank, extents)) {
        make_trivial(loop, 0);
        return;
    }
    /* From the last axis, so that a row-major leader arrives sorted. */
    for (int a = rank - 1; a >= 0; --a) {
        if (extents[a] == 1)
            continue;
        uni20__loop_axis axis = {.extent = extents[a]};
        for (int k = 0; k < count; ++k)
            axis.strides[k] = operands[k].strides[a] * operands[k].element_size;
        if (axis.strides[0] < 0)
            reverse_axis(loop, &axis);
        insert_axis(loop, &axis);
        loop->size *= axis.extent;
    }
    if (loop->rank == 0)
        make_trivial(loop, 1);
    else
        loop->rank = uni20__axes_merge(loop->axes, loop->rank, count);
}

int uni20__loop_widest(const uni20__loop *loop)
{
    int widest = loop->element_sizes[0];
    for (int k = 1; k < loop->operands; ++k)
        widest = loop->element_sizes[k] > widest ? loop->element_sizes[k] : widest;
    return widest;
}

bool uni20__loop_is_aligned(const uni20__loop *loop, int operand, int axis, int bytes)
{
    uint64_t bits = (uintptr_t)loop->data[operand];
    for (int a = 0; a < loop->rank; ++a)
        if (a != axis)
            bits |= (uint64_t)loop->axes[a].strides[operand];
    return (bits & (uint64_t)(bytes - 1)) == 0;
}

static bool can_widen(const uni20__loop *loop)
{
    for (int k = 0; k < loop->operands; ++k) {
        const int size = loop->element_sizes[k];
        if (size == UNI20__VECTOR_BYTES || loop->axes[0].strides[k] != size ||
            !uni20__loop_is_aligned(loop, k, 0, 2 * size))
            return false;
    }
    return loop->axes[0].extent % 2 == 0;
}

bool uni20__loop_widen(uni20__loop *loop)
{
    if (!can_widen(loop))
        return false;
    loop->size /= 2;
    loop->axes[0].extent /= 2;
    for (int k = 0; k < loop->operands; ++k) {
        loop->element_sizes[k] *= 2;
        loop->axes[0].strides[k] *= 2;
    }
    if (loop->axes[0].extent == 1 && loop->rank > 1) {
        --loop->rank;
        memmove(loop->axes, loop->axes + 1, (size_t)loop->rank * sizeof *loop->axes);
    }
    return true;
}

/* Rises with the stride's magnitude, and is highest for a stride of zero. */
static uint64_t slowness(const uni20__loop *loop, int axis, int operand)
{
    return (uint64_t)llabs(loop->axes[axis].strides[operand]) - 1;
}

void uni20__loop_order(uint8_t *order, const uni20__loop *loop, int operand)
{
    for (int a = 0; a < loop->rank; ++a) {
        const uint64_t key = slowness(loop, a, operand);
        int at = a;
        for (; at > 0 && slowness(loop, order[at - 1], operand) > key; --at)
            order[at] = order[at - 1];
        order[at] = (uint8_t)a;
    }
}
