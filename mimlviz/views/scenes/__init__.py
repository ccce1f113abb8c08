"""The Scenes view: one picture or bag, and the instances that carry each class."""
