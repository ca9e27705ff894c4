"""The source of a small package, with the kinds of docstring that pages are written from."""

CODE = '''\
def fire_(pot, heat=900):
    """Fire a pot.

    .. code-block:: text

        a diagram

    .. code-block:: python
        :name: warm-up

        >>> warm()

    Args:
        pot (Pot): What to fire,
            once it is dry.
        heat (int, optional): In degrees.

    Returns:
        Pot: The same pot.

    Examples:
        .. code-block:: pycon

            >>> # doctest: +SKIP("slow")
            >>> fire_(pot)  # type: ignore
            >>>
            done
    """

def cool(pot):
    """Cool a pot.

    Example:
        >>> cool(pot)
        20

        >>> pot.heat

    Note:
        Slowly.
    """

@deprecated("Use fire_.")
def bake(pot):
    """Bake.

    Parameters
    ----------
    pot : Pot
        What to bake.
    """
'''
