"""Firing schedules."""


def hours_to_reach(celsius: float, rate: float = 100) -> float:
    """How long a cold kiln takes to reach a temperature.

    Args:
        celsius: The temperature.
        rate: Degrees an hour.
    """
    return (celsius - 20) / rate
