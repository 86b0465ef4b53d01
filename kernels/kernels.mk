## Kernels and host loops.
