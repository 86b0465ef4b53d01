## The benchmarks.
