"""A stand-in for `multiprocessing.Manager`, which extensions use only in case Sphinx is run with `-j`.

The real one serves pickles on a socket. Confinement forbids that, and a child could not reach it.
"""

import multiprocessing
import multiprocessing.dummy


def keep_managers_in_process() -> None:
    setattr(multiprocessing, "Manager", multiprocessing.dummy.Manager)  # noqa: B010 (mypy refuses the assignment)
