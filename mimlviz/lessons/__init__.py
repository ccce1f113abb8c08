"""The teaching widgets: one function for each lesson's notebook."""

__all__: list[str] = []
