"""Prints the public functions that the installed headers declare. pkg-config finds the headers."""

import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

from generator.headers import read_api

folder = subprocess.check_output(["pkg-config", "--variable=includedir", "uni20cuda"], text=True)
print(*read_api([Path(folder.strip())]).calls, sep="\n")
