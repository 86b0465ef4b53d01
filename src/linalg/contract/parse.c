/* NumPy's grammar for an equation, such as "...ik,kj->...ij". */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/printable.h"
#include "linalg/contract/equation.h"

typedef struct reader {
    const char *text, *at;
    int64_t position; /* of `at`, in characters */
} reader;

/* What the string has for one tensor. */
typedef struct word {
    int64_t labels;
    int64_t before_dots; /* the labels before its `...`, or -1 if it has none */
} word;

/* Gives the bytes of the label at `at`, or 0 if there is none. */
static int decode(int *label, const char *at)
{
    static const int least[] = {0, 0, 0x80, 0x800, 0x10000};
    const int lead = (unsigned char)*at;
    *label = lead;
    if (lead < 0x80)
        return (lead | 0x20) >= 'a' && (lead | 0x20) <= 'z';
    if (lead < 0xc0 || lead >= 0xf8)
        return 0;
    const int bytes = 2 + (lead >= 0xe0) + (lead >= 0xf0);
    *label &= 0x7f >> bytes;
    for (int i = 1; i < bytes; ++i) {
        if ((at[i] & 0xc0) != 0x80)
            return 0;
        *label = *label << 6 | (at[i] & 0x3f);
    }
    const bool surrogate = *label >= 0xd800 && *label <= 0xdfff;
    return *label < least[bytes] || *label > 0x10ffff || surrogate ? 0 : bytes;
}

uni20__shown_label uni20__label_show(const uni20__equation *equation, int label)
{
    uni20__shown_label shown = {"'...'"};
    if (!equation->from_text) {
        (void)snprintf(shown.text, sizeof shown.text, "%d", label);
    } else if (label >= 0) {
        const int more = (label >= 0x80) + (label >= 0x800) + (label >= 0x10000);
        char bytes[5] = {(char)(more ? 0xff80 >> more | label >> 6 * more : label)};
        for (int i = 1; i <= more; ++i)
            bytes[i] = (char)(0x80 | (label >> 6 * (more - i) & 0x3f));
        (void)snprintf(shown.text, sizeof shown.text, "'%.8s'", uni20__printable(bytes).text);
    }
    return shown;
}

static uni20_status malformed(const reader *in, const char *cause)
{
    char found[sizeof "the byte 0xff"] = "its end";
    if (*in->at)
        (void)snprintf(found, sizeof found,
                       *in->at >= ' ' && *in->at <= '~' ? "'%c'" : "the byte 0x%02x",
                       (unsigned char)*in->at);
    return uni20__fail(UNI20_ERROR_INVALID_ARGUMENT,
                       "labels \"%s\" has %s at position %" PRId64 ", %s",
                       uni20__printable(in->text).text, found, in->position, cause);
}

static bool take(reader *in, const char *token)
{
    const size_t length = strlen(token);
    if (strncmp(in->at, token, length) != 0)
        return false;
    in->at += length;
    in->position += (int64_t)length;
    return true;
}

/* Reads up to a comma, an arrow or the end. It counts all the labels, and keeps those that fit. */
static uni20_status read_word(word *read, int *labels, reader *in)
{
    *read = (word){.before_dots = -1};
    for (;;) {
        int label = 0;
        const int bytes = decode(&label, in->at);
        if (bytes) {
            if (read->labels < UNI20_MAX_RANK)
                labels[read->labels] = label;
            ++read->labels;
            in->at += bytes;
            ++in->position;
        } else if (!*in->at || *in->at == ',' || (in->at[0] == '-' && in->at[1] == '>')) {
            return UNI20_OK;
        } else if (*in->at == '.') {
            if (read->before_dots >= 0)
                return malformed(in, "but that tensor has had its \"...\"");
            if (!take(in, "..."))
                return malformed(in, "which is not part of \"...\"");
            read->before_dots = read->labels;
        } else if (!take(in, " ")) {
            return malformed(in, *in->at == '-' || *in->at == '>' ? "which is not part of \"->\""
                                 : *in->at & 0x80
                                     ? "which is not valid UTF-8"
                                     : "but a label must be a letter or a character outside ASCII");
        }
    }
}

/* Gives the term `dots` more labels, in the place of its `...`. */
static void expand(uni20__subscripts *term, word read, int dots)
{
    term->rank = (int)read.labels + dots;
    if (dots == 0)
        return;
    int *gap = term->labels + read.before_dots;
    memmove(gap + dots, gap, (size_t)(read.labels - read.before_dots) * sizeof *gap);
    for (int i = 0; i < dots; ++i)
        gap[i] = i - dots;
}

/* `*dots` becomes the most axes that a `...` stands for. */
static uni20_status read_inputs(uni20__equation *equation, int *dots, reader *in)
{
    for (int k = 0; k < equation->inputs; ++k) {
        uni20__subscripts *term = &equation->terms[k];
        word read;
        const uni20_status status = read_word(&read, term->labels, in);
        if (status)
            return status;
        if (k + 1 < equation->inputs ? !take(in, ",") : *in->at == ',') {
            char cause[sizeof "but the call has -2147483648 operands"];
            (void)snprintf(cause, sizeof cause, "but the call has %d operand%s", equation->inputs,
                           equation->inputs == 1 ? "" : "s");
            return malformed(in, cause);
        }
        const int64_t spare = term->view->rank - read.labels;
        if (spare < 0 || (spare > 0 && read.before_dots < 0))
            return uni20__fail(
                UNI20_ERROR_RANK, "labels \"%s\" has %" PRId64 " letters for %s, which has rank %d",
                uni20__printable(in->text).text, read.labels, term->role, term->view->rank);
        expand(term, read, (int)spare);
        *dots = spare > *dots ? (int)spare : *dots;
    }
    return UNI20_OK;
}

static int occurrences(const uni20__equation *equation, int label)
{
    int count = 0;
    for (int k = 0; k < equation->inputs; ++k)
        for (int axis = 0; axis < equation->terms[k].rank; ++axis)
            count += equation->terms[k].labels[axis] == label;
    return count;
}

/* Without an arrow, the result has `...` and then the labels that occur once, in order. */
static word imply_result(int *labels, const uni20__equation *equation)
{
    word implied = {0};
    for (int k = 0; k < equation->inputs; ++k)
        for (int axis = 0; axis < equation->terms[k].rank; ++axis) {
            const int label = equation->terms[k].labels[axis];
            if (label < 0 || occurrences(equation, label) > 1)
                continue;
            int64_t place = implied.labels++;
            if (place >= UNI20_MAX_RANK)
                continue;
            for (; place > 0 && labels[place - 1] > label; --place)
                labels[place] = labels[place - 1];
            labels[place] = label;
        }
    return implied;
}

uni20_status uni20__equation_parse(uni20__equation *equation, const char *text)
{
    if (!text)
        return uni20__fail_null("labels");
    reader in = {text, text, 0};
    uni20__subscripts *result = &equation->terms[equation->inputs];
    word read;
    int dots = 0;
    equation->from_text = true;
    uni20_status status = read_inputs(equation, &dots, &in);
    if (status)
        return status;
    if (!take(&in, "->"))
        read = imply_result(result->labels, equation);
    else if ((status = read_word(&read, result->labels, &in)))
        return status;
    if (*in.at)
        return malformed(&in, "but there is only one result");
    if (dots > 0 && read.before_dots < 0)
        return malformed(&in, "but the result needs \"...\" for the inputs' unlabelled axes");
    const int64_t rank = read.labels + dots;
    if (result->view ? rank != result->view->rank : rank > UNI20_MAX_RANK)
        return uni20__fail(UNI20_ERROR_RANK, "labels \"%s\" gives %" PRId64 " axes to %s, %s %d",
                           uni20__printable(text).text, rank, result->role,
                           result->view ? "which has rank" : "but the limit is",
                           result->view ? result->view->rank : UNI20_MAX_RANK);
    expand(result, read, dots);
    return UNI20_OK;
}
