from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib import messages
from django.http import HttpRequest

from hologen.errors import InputError


@contextmanager
def refusals_shown(request: HttpRequest) -> Iterator[None]:
    """Turn a refusal into a notice on the next page."""
    try:
        yield
    except InputError as error:
        messages.error(request, str(error))
