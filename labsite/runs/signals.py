"""How later apps take part in a run's life. Each is sent with `run`, inside the transaction."""

from django.dispatch import Signal

# Before the run is saved. A receiver may give it a team as `group`, or refuse it by raising `InputError`.
accepting = Signal()
ended = Signal()
# After `ended`, if an operator has cancelled the run over its owner's head.
overruled = Signal()
