"""Reviewing suggested tags, with no widget: predictions, decisions and their file, and writing tags back."""
