"""Draws the bandwidth of permuted copies, ours and PyTorch's, from the output of bench/run.

It needs Matplotlib.
"""

import argparse
import re
import sys
from pathlib import Path
from typing import NamedTuple

import matplotlib.pyplot as plt
from matplotlib.axes import Axes

HEADING = re.compile(r"case +type +us +GB/s +vs memcpy +vs PyTorch")
ROW = re.compile(r"(\S+) +(\w+) +[\d.]+ +(\d+) +([\d.]+) +([\d.]+)")
BAR = 0.4


class Copy(NamedTuple):
    """One case's bandwidths in TB/s, counting the bytes read and written."""

    case: str
    ours: float
    memcpy: float
    torch: float


def read_copies(text: str) -> dict[str, list[Copy]]:
    """Return the rows of the run's table of permuted copies, by dtype."""
    copies: dict[str, list[Copy]] = {}
    heading = HEADING.search(text)
    for line in text[heading.end() + 1 :].splitlines() if heading else []:
        row = ROW.fullmatch(line)
        if not row:
            break
        ours = float(row[3]) / 1000
        copy = Copy(row[1], ours, ours / float(row[4]), ours / float(row[5]))
        copies.setdefault(row[2], []).append(copy)
    return copies


def draw_panel(axes: Axes, dtype: str, copies: list[Copy]) -> None:
    """Draw one dtype."""
    cases, ours, memcpy, torch = zip(*copies)
    rows = range(len(cases))
    axes.barh([row - BAR / 2 for row in rows], ours, BAR, color="#1f6fb4", label="libuni20cuda")
    axes.barh([row + BAR / 2 for row in rows], torch, BAR, color="#e8933a", label="PyTorch")
    axes.plot(memcpy, rows, "|", color="black", markersize=12, label="cudaMemcpy")
    axes.set_yticks(rows, cases)
    axes.set(title=dtype, xlabel="TB/s", ylim=(len(cases) - 0.5, -0.5))


def draw(copies: dict[str, list[Copy]], output: Path) -> None:
    """Write a panel for each dtype. An SVG file has the same bytes on every run."""
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "uni20"})
    figure, (panels,) = plt.subplots(
        1, len(copies), sharey=True, squeeze=False, figsize=(10, 6), layout="constrained"
    )
    for axes, (dtype, rows) in zip(panels, copies.items()):
        draw_panel(axes, dtype, rows)
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
    figure.savefig(output, metadata={"Date": None, "Creator": None})


def main() -> None:
    """Draw the chart that the command line asks for."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path, help="a file that holds the standard error of bench/run")
    parser.add_argument("chart", type=Path, help="the SVG file to write")
    arguments = parser.parse_args()
    try:
        copies = read_copies(arguments.run.read_text(encoding="utf-8"))
        if not copies:
            sys.exit(f"{parser.prog}: {arguments.run} has no permuted copies with PyTorch's times")
        draw(copies, arguments.chart)
    except (OSError, ValueError) as error:
        sys.exit(f"{parser.prog}: {error}")


if __name__ == "__main__":
    main()
