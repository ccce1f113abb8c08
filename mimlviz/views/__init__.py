"""The dashboard: a folder for each view, and the session that they share."""
