from typing import Any

from django.core.paginator import Page, Paginator
from django.http import HttpRequest


def page_of(request: HttpRequest, items: Any, size: int = 50) -> Page:
    """The page that the address asks for. As `page`, the template pages.html links to its neighbours."""
    return Paginator(items, size).get_page(request.GET.get("page"))
