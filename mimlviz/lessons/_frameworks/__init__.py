"""Lesson 1. The folder is private, so that it does not hide the function `lessons.frameworks`."""
