"""The My pages view: a file of pages in, a review by keyboard, and the tags out."""
