from django.dispatch import Signal

# Sent by `galley serve` and `galley web`, with `url`, after it has printed its address.
serving = Signal()
