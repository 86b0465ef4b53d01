/* Two-site DMRG on symmetric tensors, for any matrix product operator.
 *
 * The state is `theta`, with the legs (bond, site, site, bond), and an isometry for each other
 * site, with the legs (outer bond, site, inner bond). The inner bond is the one towards theta, and
 * is the only incoming leg. A sweep carries theta from the first two sites to the last two, and
 * then mirrors the chain, so one piece of code serves both directions. */
#ifndef UNI20_EXAMPLES_BLOCK_SWEEP_H
#define UNI20_EXAMPLES_BLOCK_SWEEP_H

#include "chain.h"

typedef enum phase {
    SOLVING,
    SPLITTING,
    EXTENDING,
    GUESSING,
    PHASES
} phase;

typedef struct dmrg {
    uni20_stream *stream;
    const model *model;
    int64_t length;
    bool mirrored;
    uni20_sym_tensor theta, *sites, *mpo;
    /* For each bond, from 0 to `length`, the Hamiltonian of all that lies beyond it as seen from
     * theta. The legs are (bond out, bond in, the operator's bond). */
    uni20_sym_tensor *environments;

    bool profiles; /* wait for the device after each phase, and add its time to `spent` */
    double spent[PHASES], since;
} dmrg;

typedef struct sweep_report {
    double energy, discarded; /* the lowest, and the most */
    int64_t bond, full_bonds; /* the widest, and how many reached the limit */
} sweep_report;

/* Makes all but the state. The caller sets that, with theta on the first two sites, and then calls
 * dmrg_prepare(). */
dmrg dmrg_create(uni20_stream *stream, const model *of, int64_t length, bool mirrored);
void dmrg_prepare(dmrg *d);
void dmrg_destroy(dmrg *d);

/* Sets the state to a product of the ground states of pairs of sites. */
void dmrg_start(dmrg *d);

/* `steps` is the number of products H v in an update. */
sweep_report dmrg_sweep(dmrg *d, const uni20_truncation *limits, int64_t steps);

/* Sweeps without optimizing, after which `d` can only be destroyed. Row j of `table` gets each
 * observable of site j, and then the entanglement entropy of the bond after it. */
void dmrg_measure(dmrg *d, double (*table)[MOST_OBSERVABLES + 1]);

#endif
