/* From a caller's labels to modes. */
#include <inttypes.h>
#include <stdio.h>

#include "linalg/contract/contraction.h"

typedef struct shown {
    char text[sizeof "-2147483648"];
} shown;

static shown show(const uni20__labels *labels, int label)
{
    shown made;
    (void)snprintf(made.text, sizeof made.text, labels->letters ? "'%c'" : "%d", label);
    return made;
}

static bool is_letter(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

static uni20_status fail_character(const char *text, const char *at, const char *wanted)
{
    char found[sizeof "the byte 0xff"] = "its end";
    if (*at)
        (void)snprintf(found, sizeof found, *at >= ' ' && *at <= '~' ? "'%c'" : "the byte 0x%02x",
                       (unsigned char)*at);
    return uni20__fail(
        UNI20_ERROR_INVALID_ARGUMENT,
        "labels \"%.200s\" has %s at position %td, where a letter or %s must be; the "
        "form is \"ik,kj->ij\"",
        text, found, at - text, wanted);
}

/* Counts the letters from `*at` on, and keeps as many as a tensor can have. */
static int64_t read_letters(int *letters, const char **at)
{
    int64_t count = 0;
    for (; is_letter(**at) || **at == ' '; ++*at) {
        if (**at != ' ' && count < UNI20_MAX_RANK)
            letters[count] = (unsigned char)**at;
        count += **at != ' ';
    }
    return count;
}

uni20_status uni20__labels_parse(uni20__labels *labels, uni20__label_room room, const char *text,
                                 const uni20__placed *tensors)
{
    if (!text)
        return uni20__fail_null("labels");
    int64_t counts[UNI20__CONTRACTION_OPERANDS];
    const char *at = text;
    counts[UNI20__A] = read_letters(room[UNI20__A], &at);
    if (*at != ',')
        return fail_character(text, at, "\",\"");
    ++at;
    counts[UNI20__B] = read_letters(room[UNI20__B], &at);
    if (at[0] != '-' || at[1] != '>')
        return fail_character(text, at, "\"->\"");
    at += 2;
    counts[UNI20__C] = read_letters(room[UNI20__C], &at);
    if (*at)
        return fail_character(text, at, "the end");
    for (int k = 0; k < UNI20__CONTRACTION_OPERANDS; ++k) {
        const uni20__placed *operand = &tensors[k];
        if (counts[k] != operand->view->rank)
            return uni20__fail(UNI20_ERROR_RANK,
                               "labels \"%.200s\" has %" PRId64
                               " letters for %s, which has rank %d",
                               text, counts[k], operand->role, operand->view->rank);
        labels->of[k] = room[k];
    }
    labels->letters = true;
    return UNI20_OK;
}

/* Where each mode's label was first seen. */
typedef struct origin {
    int label, operand, axis;
} origin;

static uni20_status fail_extent(const uni20__placed *tensors, const uni20__labels *labels,
                                origin first, origin other)
{
    const uni20__placed *x = &tensors[first.operand], *y = &tensors[other.operand];
    return uni20__fail(UNI20_ERROR_SHAPE,
                       "label %s has extent %" PRId64 " on axis %d of %s, but %" PRId64
                       " on axis %d of %s",
                       show(labels, first.label).text, x->view->extents[first.axis], first.axis,
                       x->role, y->view->extents[other.axis], other.axis, y->role);
}

static uni20_status bind_axis(uni20__contraction *work, const uni20__placed *tensors,
                              origin *origins, const uni20__labels *labels, origin here)
{
    const uni20__placed *operand = &tensors[here.operand];
    const int64_t extent = operand->view->extents[here.axis];
    int index = 0;
    while (index < work->mode_count && origins[index].label != here.label)
        ++index;
    uni20__mode *mode = &work->modes[index];
    const bool is_new = index == work->mode_count;
    if (here.operand == UNI20__C && (is_new || mode->in & UNI20__IN_C))
        return uni20__fail(UNI20_ERROR_INVALID_ARGUMENT, "label %s of c %s",
                           show(labels, here.label).text,
                           is_new ? "is in neither a nor b" : "is repeated");
    if (is_new) {
        origins[work->mode_count++] = here;
        *mode = (uni20__mode){.extent = extent};
    }
    if (mode->extent != extent)
        return fail_extent(tensors, labels, origins[index], here);
    mode->in |= 1U << here.operand;
    if (extent > 1 && operand->size > 0)
        mode->given[here.operand] += operand->view->strides[here.axis];
    return UNI20_OK;
}

uni20_status uni20__labels_bind(uni20__contraction *work, const uni20__placed *tensors,
                                const uni20__labels *labels)
{
    static const int order[] = {UNI20__A, UNI20__B, UNI20__C};
    static const char *const names[] = {"c_labels", "a_labels", "b_labels"};
    origin origins[2 * UNI20_MAX_RANK];
    uni20_status status = UNI20_OK;
    work->mode_count = 0;
    for (int i = 0; i < UNI20__CONTRACTION_OPERANDS && !status; ++i) {
        const int k = order[i], rank = tensors[k].view->rank;
        if (rank > 0 && !labels->of[k])
            return uni20__fail_null(names[k]);
        for (int axis = 0; axis < rank && !status; ++axis)
            status =
                bind_axis(work, tensors, origins, labels, (origin){labels->of[k][axis], k, axis});
    }
    return status;
}
