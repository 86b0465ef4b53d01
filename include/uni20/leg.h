/** @file
 * Symmetries, charges, and the legs of symmetric tensors. This makes the leg of a spin 1/2 that
 * conserves twice its Sz:
 *
 *     const uni20_symmetry u1 = {.factors = 1};
 *     const uni20_sector sectors[] = {{.charge = {{+1}}, .extent = 1},
 *                                     {.charge = {{-1}}, .extent = 1}};
 *     uni20_leg spin;
 *     uni20_leg_create(&spin, u1, UNI20_OUT, 2, sectors);
 *
 * Legs live on the host and belong to no device. docs/symmetric-tensors.md has the rules.
 */
#ifndef UNI20_LEG_H
#define UNI20_LEG_H

#include <uni20/status.h>

UNI20__BEGIN_DECLS

/** The most factors that a symmetry may have. */
#define UNI20_MAX_SYMMETRY_FACTORS 8

/** The largest magnitude of a charge's value, and the largest modulus. */
#define UNI20_MAX_CHARGE 16777216

/** A product of groups, each of them U(1) or Z_n. A zeroed struct is no symmetry at all. */
typedef struct uni20_symmetry {
    int factors; /**< The number of groups, 0 to UNI20_MAX_SYMMETRY_FACTORS. */
    int moduli[UNI20_MAX_SYMMETRY_FACTORS];     /**< 0 for U(1), or n for Z_n, from 2 up. */
    bool fermionic[UNI20_MAX_SYMMETRY_FACTORS]; /**< The value counts fermions; n must be even. */
} uni20_symmetry;

/** A charge. It is odd if the values of the fermionic factors have an odd sum. */
typedef struct uni20_charge {
    /** One value for each factor, and zeros after those. A value of Z_n is taken modulo n. */
    int values[UNI20_MAX_SYMMETRY_FACTORS];
} uni20_charge;

/** The indices of a leg that share a charge. */
typedef struct uni20_sector {
    uni20_charge charge; /**< Their charge. */
    int64_t extent;      /**< How many they are. */
} uni20_sector;

/** The direction of a leg. A contraction joins a leg of each direction. */
typedef enum uni20_direction {
    UNI20_OUT = 0, /**< A ket. Its charge adds to the tensor's total. */
    UNI20_IN = 1   /**< A bra. Its charge is subtracted from the tensor's total. */
} uni20_direction;

/** A leg: a direction, and a list of sectors that never changes. It is passed by value. A zeroed
 * struct is an empty value, which is no leg. */
typedef struct uni20_leg {
    uint64_t id;               /**< Identifies the list of sectors. */
    uni20_direction direction; /**< You may read and change it. */
    bool owner;                /**< This value came from uni20_leg_create(). */
} uni20_leg;

/** What uni20_leg_get_info() tells. */
typedef struct uni20_leg_info {
    size_t struct_size;      /**< Set to sizeof(uni20_leg_info). */
    uni20_symmetry symmetry; /**< The symmetry of its charges. */
    int64_t sectors;         /**< The number of sectors. */
    int64_t extent;          /**< The sum of their extents. */
} uni20_leg_info;

/** Makes a leg from `count` sectors. In a dense tensor, their indices follow each other in the
 * order given. Sectors of extent 0 are left out, and a leg may have none. You own the leg until
 * uni20_leg_destroy().
 *
 * Returns UNI20_ERROR_INVALID_ARGUMENT for a bad symmetry or direction, a repeated charge, or a
 * value for a factor that the symmetry lacks. Returns UNI20_ERROR_NEGATIVE_EXTENT for a negative
 * count or extent, and UNI20_ERROR_OVERFLOW for a value beyond UNI20_MAX_CHARGE, more sectors than
 * that, or extents whose sum exceeds 64 bits. */
uni20_status uni20_leg_create(uni20_leg *leg, uni20_symmetry symmetry, uni20_direction direction,
                              int64_t count, const uni20_sector *sectors);

/** Gives up a leg, and empties the value. An empty value is ignored. Tensors keep their legs alive,
 * so you may destroy a leg as soon as you have made them.
 *
 * Returns UNI20_ERROR_NOT_OWNER for a value that uni20_leg_create() did not make. */
uni20_status uni20_leg_destroy(uni20_leg *leg);

/** Returns the same sectors with the other direction. The result owns nothing. */
uni20_leg uni20_leg_dual(uni20_leg leg);

/** Returns whether two legs have the same symmetry, direction and sectors, in the same order. The
 * result is false if either is empty or destroyed. */
bool uni20_leg_equal(uni20_leg a, uni20_leg b);

/** Tells a leg's symmetry and size. */
uni20_status uni20_leg_get_info(uni20_leg_info *info, uni20_leg leg);

/** Gives one of a leg's sectors, counting from 0. Values of Z_n are from 0 to n - 1.
 *
 * Returns UNI20_ERROR_OUT_OF_BOUNDS for a sector that the leg lacks. */
uni20_status uni20_leg_get_sector(uni20_sector *sector, uni20_leg leg, int64_t index);

UNI20__END_DECLS

#endif
