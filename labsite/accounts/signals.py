"""Each is sent with `user` and `by`, inside the transaction and before the person's row changes."""

from django.dispatch import Signal

# Their access is removed. Later apps answer by giving up what the person holds.
leaving = Signal()
# They have left, and are to be forgotten. Later apps answer by erasing what names them.
anonymising = Signal()
