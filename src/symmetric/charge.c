#include "symmetric/charge.h"

#include <stdio.h>
#include <stdlib.h>

uni20_status uni20__symmetry_read(uni20_symmetry *ours, const uni20_symmetry *theirs)
{
    if (theirs->factors < 0 || theirs->factors > UNI20_MAX_SYMMETRY_FACTORS)
        return uni20__fail(UNI20_ERROR_INVALID_ARGUMENT,
                           "the symmetry has %d factors, but must have 0 to %d", theirs->factors,
                           UNI20_MAX_SYMMETRY_FACTORS);
    for (int f = 0; f < UNI20_MAX_SYMMETRY_FACTORS; ++f) {
        const int n = theirs->moduli[f];
        if (f >= theirs->factors && (n != 0 || theirs->fermionic[f]))
            return uni20__fail(UNI20_ERROR_INVALID_ARGUMENT,
                               "the symmetry describes factor %d, but has only %d factors", f,
                               theirs->factors);
        if (n < 0 || n == 1 || n > UNI20_MAX_CHARGE)
            return uni20__fail(UNI20_ERROR_INVALID_ARGUMENT,
                               "factor %d has modulus %d, but needs 0 for U(1), or 2 to %d", f, n,
                               UNI20_MAX_CHARGE);
        if (theirs->fermionic[f] && n % 2 != 0)
            return uni20__fail(UNI20_ERROR_INVALID_ARGUMENT,
                               "factor %d is fermionic, but Z%d does not conserve parity", f, n);
    }
    *ours = *theirs;
    return UNI20_OK;
}

uni20_status uni20__charge_read(uni20_charge *ours, const uni20_symmetry *symmetry,
                                const uni20_charge *theirs, const char *role)
{
    for (int f = 0; f < UNI20_MAX_SYMMETRY_FACTORS; ++f) {
        const int n = symmetry->moduli[f], value = theirs->values[f];
        if (f >= symmetry->factors && value != 0)
            return uni20__fail(UNI20_ERROR_INVALID_ARGUMENT,
                               "%s has the value %d for factor %d, but the symmetry is %s", role,
                               value, f, UNI20__SYMMETRY(symmetry));
        if (value < -UNI20_MAX_CHARGE || value > UNI20_MAX_CHARGE)
            return uni20__fail(UNI20_ERROR_OVERFLOW, "%s has the value %d, but the limit is %d",
                               role, value, UNI20_MAX_CHARGE);
        ours->values[f] = n ? (value % n + n) % n : value;
    }
    return UNI20_OK;
}

static int by_charge(const void *a, const void *b)
{
    return uni20__charge_compare(&((const uni20_sector *)a)->charge,
                                 &((const uni20_sector *)b)->charge);
}

void uni20__sectors_sort(uni20_sector *sectors, int64_t count)
{
    qsort(sectors, (size_t)count, sizeof *sectors, by_charge);
}

const char *uni20__symmetry_format(uni20__group_text *text, const uni20_symmetry *symmetry)
{
    char *at = text->text;
    const char *end = at + sizeof text->text;
    for (int f = 0; f < symmetry->factors; ++f) {
        at += snprintf(at, (size_t)(end - at), "%s%s", f ? " x " : "",
                       symmetry->fermionic[f] ? "fermionic " : "");
        at += symmetry->moduli[f] ? snprintf(at, (size_t)(end - at), "Z%d", symmetry->moduli[f])
                                  : snprintf(at, (size_t)(end - at), "U(1)");
    }
    return symmetry->factors ? text->text : "none";
}

const char *uni20__charge_format(uni20__group_text *text, const uni20_symmetry *symmetry,
                                 const uni20_charge *charge)
{
    char *at = text->text;
    const char *end = at + sizeof text->text;
    for (int f = 0; f < symmetry->factors; ++f)
        at += snprintf(at, (size_t)(end - at), "%s%d%s", f ? ", " : "(", charge->values[f],
                       f + 1 == symmetry->factors ? ")" : "");
    return symmetry->factors ? text->text : "()";
}
