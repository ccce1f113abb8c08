"""Lesson 6. The folder is private, so that it does not hide the function `lessons.boosting`."""
