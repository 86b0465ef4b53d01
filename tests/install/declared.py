"""Prints the public functions that the headers in the given folder declare."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

from generator.headers import read_api

print(*read_api([Path(sys.argv[1])]).calls, sep="\n")
