"""Keeping things on disk: a saved model's zip, the disk cache, and how any file is written."""
