"""The Tune view: every setting, and whether the last move helped."""
