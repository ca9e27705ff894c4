from tests.support.github.galley import clock, galley, github

__all__ = ["clock", "galley", "github"]
