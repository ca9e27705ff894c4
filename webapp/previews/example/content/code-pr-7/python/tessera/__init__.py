"""An imaginary library of grids. Galley reads its docstrings and never runs it."""

from .grid import Grid, normalize, scale
from .mixing import blend

__all__ = ["Grid", "blend", "normalize", "scale"]
