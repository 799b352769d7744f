"""Generators to compare PARADOX with."""
