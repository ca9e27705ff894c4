from .grid import Grid


def blend(x, y, weight=0.5, clip=False):
    r"""Mix two grids cell by cell.

    .. math::

        out = (1 - weight) \cdot x + weight \cdot y

    Note:
        ``x`` and ``y`` must have the same shape.

    Args:
        x (Grid): The first grid. Its data type is float32, float64 or int32.
        y (Grid): The second grid, of the same data type as ``x``.
        weight (float, optional): The share of ``y`` in the result. Default: 0.5.
        clip (bool, optional): Whether to keep ``weight`` between 0 and 1. Default: False.

    Returns:
        Grid, with the same shape as ``x``.

    Examples:
        .. code-block:: python

            >>> import tessera
            >>> dark = tessera.Grid([[0, 0]])
            >>> light = tessera.Grid([[4, 8]])
            >>> tessera.blend(dark, light, weight=0.25)
            Grid([[1.0, 2.0]])
    """
    share = min(max(weight, 0), 1) if clip else weight
    rows = zip(x.rows, y.rows, strict=True)
    return Grid([[a + share * (b - a) for a, b in zip(*pair, strict=True)] for pair in rows])
