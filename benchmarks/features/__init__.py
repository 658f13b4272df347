"""The rows of `benchmarks.matrix`."""
