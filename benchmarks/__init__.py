"""Measurements, as ratios within one run. docs/benchmarks.md has the method and the figures."""
