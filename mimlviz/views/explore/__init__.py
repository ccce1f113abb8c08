"""The Explore view: one page, from its valleys to its tags."""
