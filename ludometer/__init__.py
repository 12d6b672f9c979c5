"""Measure how much of a game is skill and how much is luck.

__init__.pyi lists the public names. They load on first use, so importing the package is instant.
"""

import lazy_loader

__version__ = "0.1.0"

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
