"""The Lessons view: links to the notebooks."""
