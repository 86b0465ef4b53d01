/* The arithmetic of charges. All that the library knows about groups is here. */
#ifndef UNI20_SYMMETRIC_CHARGE_H
#define UNI20_SYMMETRIC_CHARGE_H

#include <string.h>

#include <uni20/leg.h>

#include "base/error.h"

/* Checks a caller's symmetry, and gives it with zeros after its factors. */
uni20_status uni20__symmetry_read(uni20_symmetry *ours, const uni20_symmetry *theirs);

/* Checks a charge, and reduces its values of Z_n. `role` names it in messages. */
uni20_status uni20__charge_read(uni20_charge *ours, const uni20_symmetry *symmetry,
                                const uni20_charge *theirs, const char *role);

/* The rest take checked symmetries and charges. */

static inline bool uni20__symmetry_equal(const uni20_symmetry *a, const uni20_symmetry *b)
{
    return a->factors == b->factors && memcmp(a->moduli, b->moduli, sizeof a->moduli) == 0 &&
           memcmp(a->fermionic, b->fermionic, sizeof a->fermionic) == 0;
}

static inline bool uni20__charge_equal(const uni20_charge *a, const uni20_charge *b)
{
    return memcmp(a, b, sizeof *a) == 0;
}

/* Negative, zero or positive, in lexicographic order. */
static inline int uni20__charge_compare(const uni20_charge *a, const uni20_charge *b)
{
    for (int f = 0; f < UNI20_MAX_SYMMETRY_FACTORS; ++f)
        if (a->values[f] != b->values[f])
            return a->values[f] < b->values[f] ? -1 : 1;
    return 0;
}

/* Adds `term` to `sum`, or subtracts it if it is incoming. */
static inline uni20_charge uni20__charge_join(const uni20_symmetry *symmetry, uni20_charge sum,
                                              const uni20_charge *term, bool incoming)
{
    for (int f = 0; f < UNI20_MAX_SYMMETRY_FACTORS; ++f) {
        const int n = symmetry->moduli[f];
        const int value = sum.values[f] + (incoming ? -term->values[f] : term->values[f]);
        sum.values[f] = value + (value < 0 ? n : 0) - (value >= n ? n : 0);
    }
    return sum;
}

static inline bool uni20__charge_is_odd(const uni20_symmetry *symmetry, const uni20_charge *charge)
{
    bool odd = false;
    for (int f = 0; f < symmetry->factors; ++f)
        odd ^= symmetry->fermionic[f] && charge->values[f] % 2 != 0;
    return odd;
}

/* Sorts in ascending order of charge. */
void uni20__sectors_sort(uni20_sector *sectors, int64_t count);

typedef struct uni20__group_text {
    char text[UNI20_MAX_SYMMETRY_FACTORS * sizeof "fermionic Z16777216 x "];
} uni20__group_text;

const char *uni20__symmetry_format(uni20__group_text *text, const uni20_symmetry *symmetry);
const char *uni20__charge_format(uni20__group_text *text, const uni20_symmetry *symmetry,
                                 const uni20_charge *charge);

/* Such as "U(1) x fermionic Z2" and "(-3, 1)". The text lasts until the end of the block. */
#define UNI20__SYMMETRY(symmetry) uni20__symmetry_format(&(uni20__group_text){{0}}, symmetry)
#define UNI20__CHARGE(symmetry, charge)                                                            \
    uni20__charge_format(&(uni20__group_text){{0}}, symmetry, charge)

#endif
