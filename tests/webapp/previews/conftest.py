from tests.support.accounts_world import jobs_run_here, world

__all__ = ["jobs_run_here", "world"]
