"""How later apps take part in a run's life. Both are sent with `run`, inside the transaction."""

from django.dispatch import Signal

# Before the run is saved. A receiver refuses it by raising `InputError`.
accepting = Signal()
ended = Signal()
