"""Rows, headers and cells, for tables of pages and of bags alike."""
