from django.dispatch import Signal

# Sent by `galley serve`, with `url`, after it has printed its address.
serving = Signal()
