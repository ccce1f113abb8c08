"""Labelled bags from tables, MATLAB and ARFF files, and pictures."""
