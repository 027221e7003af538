from django.dispatch import Signal

# Sent with `scope` once a change to what `tuning_lines` returns is committed.
tuned = Signal()
