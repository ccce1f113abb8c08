"""The teaching widgets: one function for each lesson's notebook."""

from mimlviz.lessons.boosting_lesson import boosting
from mimlviz.lessons.distance_lesson import distance
from mimlviz.lessons.frameworks_lesson import frameworks
from mimlviz.lessons.medoids_lesson import medoids
from mimlviz.lessons.tags_lesson import tags
from mimlviz.lessons.valleys_lesson import valleys

__all__ = ["boosting", "distance", "frameworks", "medoids", "tags", "valleys"]
