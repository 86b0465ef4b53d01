"""Draws the manual's charts from the output of bench/run: permute.svg and sweeps.svg.

It needs Matplotlib.
"""

import argparse
import re
import sys
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

import matplotlib.pyplot as plt
from matplotlib.axes import Axes
from matplotlib.figure import Figure

COPIES = "case +type +us +GB/s +vs memcpy +vs PyTorch"
COPY = r"(\S+) +(\w+) +[\d.]+ +(\d+) +([\d.]+) +([\d.]+)"
SWEEPS = "bond +seconds +peak MB +error"
SWEEP = r" *(\d+) +([\d.]+) +\d+ +\S+"
BLUE = "#1f6fb4"
BAR = 0.4


class Copy(NamedTuple):
    """One case's bandwidths in TB/s, counting the bytes read and written."""

    case: str
    ours: float
    memcpy: float
    torch: float


def read_table(text: str, heading: str, row: str) -> list[re.Match[str]]:
    """Return the rows under a heading. The figures of standard output may stand between them."""
    found = re.search(heading + "\n", text)
    if not found:
        message = f"the run has no table with the heading '{heading.replace(' +', ' ')}'"
        raise ValueError(message)
    lines = (line for line in text[found.end() :].splitlines() if "\t" not in line)
    return [match for match in takewhile(bool, map(re.compile(row).fullmatch, lines)) if match]


def read_copies(text: str) -> dict[str, list[Copy]]:
    """Return the rows of the run's table of permuted copies, by dtype."""
    copies: dict[str, list[Copy]] = {}
    for row in read_table(text, COPIES, COPY):
        ours = float(row[3]) / 1000
        copy = Copy(row[1], ours, ours / float(row[4]), ours / float(row[5]))
        copies.setdefault(row[2], []).append(copy)
    return copies


def draw_panel(axes: Axes, dtype: str, copies: list[Copy]) -> None:
    """Draw one dtype."""
    cases, ours, memcpy, torch = zip(*copies)
    rows = range(len(cases))
    axes.barh([row - BAR / 2 for row in rows], ours, BAR, color=BLUE, label="libuni20cuda")
    axes.barh([row + BAR / 2 for row in rows], torch, BAR, color="#e8933a", label="PyTorch")
    axes.plot(memcpy, rows, "|", color="black", markersize=12, label="cudaMemcpy")
    axes.set_yticks(rows, cases)
    axes.set(title=dtype, xlabel="TB/s", ylim=(len(cases) - 0.5, -0.5))


def draw_copies(text: str) -> Figure:
    """Draw the bandwidth of permuted copies, with a panel for each dtype."""
    copies = read_copies(text)
    figure, (panels,) = plt.subplots(
        1, len(copies), sharey=True, squeeze=False, figsize=(10, 6), layout="constrained"
    )
    for axes, (dtype, rows) in zip(panels, copies.items()):
        draw_panel(axes, dtype, rows)
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
    return figure


def draw_sweeps(text: str) -> Figure:
    """Draw the time of a DMRG sweep against the bond dimension."""
    rows = read_table(text, SWEEPS, SWEEP)
    bonds, seconds = [int(row[1]) for row in rows], [float(row[2]) for row in rows]
    figure, axes = plt.subplots(figsize=(6, 3.6), layout="constrained")
    axes.plot(bonds, seconds, "o-", color=BLUE)
    for bond, time in zip(bonds, seconds):
        axes.annotate(
            f"{time:.2f} s", (bond, time), (0, 7), textcoords="offset points", ha="center"
        )
    axes.set(xscale="log", xlabel="bond dimension", ylabel="seconds a sweep")
    axes.set(title="block_dmrg: 100 spins, U(1) symmetry", ylim=(0, 1.15 * max(seconds)))
    axes.set_xticks(bonds, [str(bond) for bond in bonds])
    axes.minorticks_off()
    axes.margins(x=0.08)
    return figure


def main() -> None:
    """Write both charts. Their files have the same bytes on every run."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path, help="a file that holds the standard error of bench/run")
    parser.add_argument("folder", type=Path, help="where to write the SVG files")
    arguments = parser.parse_args()
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "uni20"})
    try:
        text = arguments.run.read_text(encoding="utf-8")
        for name, figure in {"permute": draw_copies(text), "sweeps": draw_sweeps(text)}.items():
            figure.savefig(
                arguments.folder / f"{name}.svg", metadata={"Date": None, "Creator": None}
            )
    except (OSError, ValueError) as error:
        sys.exit(f"{parser.prog}: {error}")


if __name__ == "__main__":
    main()
