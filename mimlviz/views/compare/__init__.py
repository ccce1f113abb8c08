"""The Compare view: every method on the same pages."""
