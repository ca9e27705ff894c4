class Grid:
    """A rectangle of numbers, stored row by row.

    Args:
        rows (list): The rows, each a list of the same length.

    Examples:
        .. code-block:: python

            >>> import tessera
            >>> tessera.Grid([[1, 2], [3, 4]])
            Grid([[1, 2], [3, 4]])
    """

    def __init__(self, rows):
        self.rows = rows

    def transpose(self):
        """Swap the rows and the columns.

        Returns:
            Grid, a new grid.
        """
        return Grid([list(column) for column in zip(*self.rows, strict=True)])


def scale(x, factor=1.0, offset=0.0):
    r"""Multiply every cell by a factor, then add an offset.

    .. math::

        out = factor \cdot x + offset

    Args:
        x (Grid): The input grid.
        factor (float, optional): What each cell is multiplied by. Default: 1.0.
        offset (float, optional): What is added afterwards. Default: 0.0.

    Returns:
        Grid, with the same shape as ``x``.

    Examples:
        .. code-block:: python

            >>> import tessera
            >>> tessera.scale(tessera.Grid([[1, 2]]), factor=10)
            Grid([[10.0, 20.0]])
    """
    return Grid([[factor * cell + offset for cell in row] for row in x.rows])


def normalize(x, epsilon=1e-12):
    r"""Divide each row by its sum.

    .. math::

        out_{ij} = \frac{x_{ij}}{\epsilon + \sum_k x_{ik}}

    Args:
        x (Grid): The input grid.
        epsilon (float, optional): Keeps an empty row from dividing by zero. Default: 1e-12.

    Returns:
        Grid, whose rows each add up to 1.

    Examples:
        .. code-block:: python

            >>> import tessera
            >>> tessera.normalize(tessera.Grid([[1, 3]]), epsilon=0)
            Grid([[0.25, 0.75]])
    """
    return Grid([[cell / (epsilon + sum(row)) for cell in row] for row in x.rows])
