"""The teaching widgets: one function for each lesson's notebook."""

from mimlviz.lessons._boosting.lesson import boosting
from mimlviz.lessons._distance.lesson import distance
from mimlviz.lessons._frameworks.lesson import frameworks
from mimlviz.lessons._medoids.lesson import medoids
from mimlviz.lessons._tags.lesson import tags
from mimlviz.lessons._valleys.lesson import valleys

__all__ = ["boosting", "distance", "frameworks", "medoids", "tags", "valleys"]
