from tests.support.accounts_world import jobs_run_here, world
from tests.support.github.galley import clock, galley, github

__all__ = ["clock", "galley", "github", "jobs_run_here", "world"]
