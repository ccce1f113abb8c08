"""Texts into bags: sentences, words, cuts and term weights."""
