"""The sets that have a name: those embedded, and the public ones."""
