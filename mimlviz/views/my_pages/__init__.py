"""The My pages view: a user's own pages in, their reviewed tags out."""
