"""Bytes, zip files and folders, before any format is known."""
