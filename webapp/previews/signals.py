from django.dispatch import Signal

# Sent in a worker, with `preview_id`, when a look has ended and when a build has.
preview_changed = Signal()
