"""Honest measurement: splits, cross-validation and comparisons."""
