from django.dispatch import Signal

# Sent in a worker, with `preview_id`, when a pull request has been resolved and when a build has ended.
preview_changed = Signal()
