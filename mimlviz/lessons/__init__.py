"""The teaching widgets, one for each lesson's notebook, and the check of its exercises."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
