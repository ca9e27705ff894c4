"""Work for Celery. The database row is the truth; a message only wakes a worker."""
