"""Compiled SQL functions for the inner loops of support counting, and the statements that call them."""
