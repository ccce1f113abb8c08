"""Lesson 7. The folder is private, so that it does not hide the function `lessons.sentences`."""
