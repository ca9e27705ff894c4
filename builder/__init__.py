"""Text in, pages and findings out. Nothing here knows of Django or Celery."""
