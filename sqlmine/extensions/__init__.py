"""The options that change a result beyond thresholds. `base.py` has the interfaces and `registry.py` the list."""
