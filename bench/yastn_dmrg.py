"""Times a one-way sweep of YASTN's two-site DMRG on its PyTorch backend and on ours.

A question is like `100 512 cuda`: the sites, the bond dimension and the device. The model is the
spin-1/2 Heisenberg chain with U(1) symmetry. Both backends sweep from the same state, whose bonds
are full, and both start with empty caches.
"""

from __future__ import annotations

import gc
import math
import sys
import time
from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
import uni20.yastn
import yastn
from torch_timing import serve
from yastn.backend import backend_torch
from yastn.tn import mps

PRODUCTS = 4  # H v in each step
GROWTH_SWEEPS = 2  # there and back
SVD_SAMPLES = 3


class Outcome(NamedTuple):
    """What a sweep took, and what it gave."""

    seconds: float
    energy: float


def note(text: str) -> None:
    """Print a line of detail."""
    print(text, file=sys.stderr, flush=True)


def now(device: str) -> float:
    """Read the clock once the device is idle."""
    if device != "cpu":
        torch.cuda.synchronize(device)
    return time.perf_counter()


def random_problem(sites: int, bond: int, device: str) -> tuple[Any, Any]:
    """Give the Hamiltonian, and a random state that is canonical towards its first site."""
    spin = yastn.operators.Spin12(sym="U1", backend=uni20.yastn, default_device=device)
    spin.random_seed(0)
    couplings = [
        (0.5, spin.sp(), spin.sm()),
        (0.5, spin.sm(), spin.sp()),
        (1, spin.sz(), spin.sz()),
    ]
    terms = [mps.Hterm(j, (n, n + 1), (a, b)) for n in range(sites - 1) for j, a, b in couplings]
    identity = mps.product_mpo(spin.I(), sites)
    state = mps.random_mps(identity, n=0, D_total=bond, sigma=2.5)
    return mps.generate_mpo(identity, terms), state.canonize_(to="first")


def on_backend(backend: object, chain: Any) -> Any:
    """Give an MPS or MPO that shares the data of another."""
    result = chain.shallow_copy()
    config = chain.config._replace(backend=backend)
    for site in chain.sweep():
        result[site] = yastn.from_dict(chain[site].to_dict(level=0), config=config)
    return result


def sweep(env: Any, sites: Sequence[int], to: str, truncation: dict[str, Any]) -> float:
    """Take the steps of mps.dmrg_(), which can only go both ways, and give the last energy."""
    state = env.bra
    for n in sites:
        pair = (n, n + 1)
        energies, (vector,) = yastn.eigs(
            lambda v, pair=pair: env.Heff2(v, pair),
            state.pre_2site(pair),
            ncv=PRODUCTS,
            hermitian=True,
        )
        state.post_2site_(vector, pair, truncation)
        state.absorb_central_(to=to)
        env.clear_site_(*pair)
        env.update_env_(n if to == "last" else n + 1, to=to)
    return float(energies[0])


def timed_sweep(backend: object, hamiltonian: Any, start: Any, **truncation: Any) -> Outcome:
    """Sweep a copy of the state from its first site to its last."""
    state, device = on_backend(backend, start), start[0].device
    env = mps.Env(state, [on_backend(backend, hamiltonian), state]).setup_(to="first")
    yastn.clear_cache()
    uni20.yastn.clear_cache()
    gc.collect()
    begin = now(device)
    energy = sweep(env, range(len(state) - 1), "last", truncation)
    return Outcome(now(device) - begin, energy)


def svd_is_faster_on_cpu(state: Any) -> bool:
    """Time the PyTorch backend's SVD of the two middle sites in both places."""
    middle = len(state) // 2
    pair = on_backend(backend_torch, state).pre_2site((middle - 1, middle))
    best = {False: math.inf, True: math.inf}
    for on_cpu in [False, True] * SVD_SAMPLES:
        begin = now(pair.device)
        pair.svd(axes=((0, 1), (2, 3)), svd_on_cpu=on_cpu)
        best[on_cpu] = min(best[on_cpu], now(pair.device) - begin)
    note(f"PyTorch's SVD: {1e3 * best[False]:.1f} ms in place, {1e3 * best[True]:.1f} on the CPU")
    return best[True] < best[False]


def grown_problem(sites: int, bond: int, device: str) -> tuple[Any, Any]:
    """Give the Hamiltonian and a state near its ground state, whose bonds are full."""
    hamiltonian, state = random_problem(sites, bond, device)
    mps.dmrg_(
        state,
        hamiltonian,
        method="2site",
        max_sweeps=GROWTH_SWEEPS,
        opts_eigs={"hermitian": True, "ncv": PRODUCTS},
        opts_svd={"D_total": bond},
    )
    middle = state[sites // 2].get_legs(0)
    note(f"the middle bond has sectors of {middle.D}")
    if sum(middle.D) != min(bond, 2 ** (sites // 2)):
        sys.exit("yastn_dmrg.py: the middle bond is not full")
    return hamiltonian, state


def measure(sites: str, bond: str, device: str) -> float:
    """Give PyTorch's time over ours."""
    hamiltonian, state = grown_problem(int(sites), int(bond), device)
    ours = timed_sweep(uni20.yastn, hamiltonian, state, D_total=int(bond))
    note(f"uni20.yastn:     {ours.seconds:6.2f} s, energy {ours.energy:.12f}")
    on_cpu = svd_is_faster_on_cpu(state)
    theirs = timed_sweep(backend_torch, hamiltonian, state, D_total=int(bond), svd_on_cpu=on_cpu)
    note(f"PyTorch backend: {theirs.seconds:6.2f} s, energy {theirs.energy:.12f}")
    if not math.isclose(ours.energy, theirs.energy, rel_tol=1e-9):
        sys.exit("yastn_dmrg.py: the energies differ")
    return theirs.seconds / ours.seconds


if __name__ == "__main__":
    serve(measure)
