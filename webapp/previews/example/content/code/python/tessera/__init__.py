"""An imaginary library of grids. Galley reads its docstrings and never runs it."""

from .grid import Grid, normalize, scale

__all__ = ["Grid", "normalize", "scale"]
