"""Decisions on tags, their file, and writing them back. No widget."""
