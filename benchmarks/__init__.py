"""Reproduces every measurement in docs/. Run `python -m benchmarks --help`."""
