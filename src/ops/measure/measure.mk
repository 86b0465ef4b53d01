## Measuring a state: magnitudes, cumulative sums and sampling.
