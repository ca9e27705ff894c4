from django.dispatch import Signal

# Sent once in each worker, with `queue`. The worker counts as warm when the receivers have returned.
worker_starting = Signal()
# Sent in each worker every few seconds, with `queue`. Receivers only enqueue what is due.
worker_ticked = Signal()
