"""See, and change, why a page gets its tags. The names in `__all__` are the whole public interface."""

import lazy_loader

# __init__.pyi lists the names and where they live. Each is imported when it is first used.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
__version__ = "0.2.0"
