from django.dispatch import Signal

# Sent once in each worker, with `queue`. The worker counts as warm when the receivers have returned.
worker_starting = Signal()
# Sent every few seconds by `galley beat`, or by the worker that stands in for it.
# Receivers only enqueue what is due.
worker_ticked = Signal()
