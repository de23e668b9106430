from django.dispatch import Signal

# Sent with `user` and `by`, inside the transaction and while the person still has their name and address.
# Later apps answer by ending what the person holds and forgetting what names them.
anonymising = Signal()
