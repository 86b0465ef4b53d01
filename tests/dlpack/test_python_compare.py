"""examples/python/compare.py against NumPy, and against PyTorch and CuPy if a GPU is asked for."""

import importlib.util
import os
import sys

import harness

harness.require_the_example()
frameworks = ["numpy"]
if os.environ.get("UNI20_DEVICE", "").startswith("cuda"):
    frameworks += filter(importlib.util.find_spec, ["torch", "cupy"])
os.execv(sys.executable, [sys.executable, "-B", harness.EXAMPLE / "compare.py", *frameworks])
