/* Keeps the sectors of one call out of each other's way. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "linalg/ragged_factorize/sector.h"
#include "ops/map/elementwise.h"
#include "ragged/batch.h"

enum {
    OUTPUTS = UNI20__INPUT
};

const char *uni20__sector_role_set(uni20__sector_role *role, const char *list, int64_t index)
{
    (void)snprintf(role->text, sizeof role->text, "%.2s[%" PRId64 "]", list, index);
    return role->text;
}

int uni20__sector_claims(uni20__claim *claims, const uni20__sector *sector,
                         const uni20__sector *previous)
{
    int count = 0;
    for (int t = 0; t < UNI20__FACTOR_TENSORS; ++t) {
        const uni20__placed *own = &sector->problem.tensors[t];
        if (own->view &&
            (!previous || previous->problem.tensors[t].view->buffer.id != own->view->buffer.id))
            claims[count++] = uni20__claim_of(own, t != UNI20__INPUT);
    }
    return count;
}

/* A submission with no work, which finds a conflict before any sector is written. `roles`, unless
 * NULL, has room for every claim's, and the message then names the sector. */
static uni20_status claim_all(uni20__sector_role *roles, uni20_stream *stream,
                              const uni20__sector *sectors, int64_t count)
{
    uni20__claim *claims = uni20__malloc((size_t)count, UNI20__FACTOR_TENSORS * sizeof *claims);
    if (!claims)
        return UNI20_ERROR_OUT_OF_MEMORY;
    int64_t used = 0;
    for (int64_t i = 0; i < count; ++i) {
        const int64_t first = used;
        used += uni20__sector_claims(claims + used, &sectors[i], i > 0 ? &sectors[i - 1] : NULL);
        for (int64_t c = first; roles && c < used; ++c)
            claims[c].role = uni20__sector_role_set(&roles[c], claims[c].role, i);
    }
    uni20__submission submission;
    uni20_status status = uni20__submission_begin(&submission, stream, claims, used);
    if (!status)
        status = uni20__submission_end(&submission, status, NULL);
    uni20__free(claims);
    return status;
}

/* Formatting the indices is slow, so only a second try has them. */
static uni20_status take_turn(uni20_stream *stream, const uni20__sector *sectors, int64_t count)
{
    uni20_status status = claim_all(NULL, stream, sectors, count);
    if (status != UNI20_ERROR_BUSY)
        return status;
    uni20__sector_role *roles = uni20__malloc((size_t)count, UNI20__FACTOR_TENSORS * sizeof *roles);
    status = roles ? claim_all(roles, stream, sectors, count) : UNI20_ERROR_OUT_OF_MEMORY;
    uni20__free(roles);
    return status;
}

/* Sets the stretches of `written` to the addresses that the outputs reach. */
static uni20_status survey(uni20__batch_list *written, const uni20__sector *sectors, int64_t count)
{
    uni20__placed *outputs = uni20__malloc((size_t)count, OUTPUTS * sizeof *outputs);
    if (!outputs)
        return UNI20_ERROR_OUT_OF_MEMORY;
    for (int64_t i = 0; i < count; ++i)
        memcpy(outputs + i * OUTPUTS, sectors[i].problem.tensors, OUTPUTS * sizeof *outputs);
    const uni20__batch_views views = {.placed = outputs, .other_lists = OUTPUTS - 1};
    const uni20_status status =
        uni20__batch_survey_list(written, &views, count * OUTPUTS, true, false);
    uni20__free(outputs);
    return status;
}

/* No other output can reach into one that has no gaps. */
static bool shelters(const uni20__placed *output, const uni20__placed *input)
{
    return output->begin <= input->begin && input->end <= output->end &&
           output->end - output->begin == (uintptr_t)uni20__placed_bytes(output);
}

static bool is_exposed(const uni20__factor_problem *problem, const uni20__batch_list *written)
{
    const uni20__placed *input = &problem->tensors[UNI20__INPUT];
    if (input->size == 0)
        return false;
    for (int t = 0; t < OUTPUTS; ++t)
        if (shelters(&problem->tensors[t], input))
            return false;
    const uni20__stretch read = {(int64_t)input->begin, (int64_t)input->end};
    return uni20__stretches_share(written->stretches, written->stretch_count, read) > 0;
}

static uni20_status stage(uni20_stream *stream, uni20__sector *sector)
{
    uni20__placed *input = &sector->problem.tensors[UNI20__INPUT];
    uni20__temporary *copy = uni20__malloc(1, sizeof *copy);
    if (!copy)
        return UNI20_ERROR_OUT_OF_MEMORY;
    uni20_status status =
        uni20__temporary_create(copy, stream, input, (const int64_t[]){1, sector->problem.m});
    if (status) {
        uni20__free(copy);
        return status;
    }
    sector->staged = copy;
    status = uni20__copy_elements(stream, &copy->placed, input);
    *input = copy->placed;
    return status;
}

uni20_status uni20__sectors_isolate(uni20_stream *stream, uni20__sector *sectors, int64_t count)
{
    uni20__batch_list written = {0};
    uni20_status status = survey(&written, sectors, count);
    if (!status)
        status = take_turn(stream, sectors, count);
    for (int64_t i = 0; i < count && count > 1 && !status; ++i)
        if (is_exposed(&sectors[i].problem, &written))
            status = stage(stream, &sectors[i]);
    uni20__free(written.stretches);
    return status;
}

uni20_status uni20__sectors_unstage(uni20__sector *sectors, int64_t count, uni20_status status)
{
    for (int64_t i = 0; i < count; ++i) {
        if (sectors[i].staged)
            status = uni20__temporary_destroy(sectors[i].staged, status);
        uni20__free(sectors[i].staged);
    }
    return status;
}
