import re
from functools import cache

from django.apps import apps
from django.template import Library
from django.template.defaultfilters import stringfilter
from django.utils.html import format_html, format_html_join

from labsite.accounts.mentions import worded

ADDRESS_OR_HASH = re.compile(r"((?<!\S)[^\s@]+@\S+|[0-9a-f]{32,})")

register = Library()
register.filter(worded)


@register.filter
@stringfilter
def breakable(text: str) -> str:
    """Lets a line break inside a mail address or a hash, which may be wider than a phone."""
    marked = (
        format_html('<span class="address">{}</span>', piece) if place % 2 else piece
        for place, piece in enumerate(ADDRESS_OR_HASH.split(text))
    )
    return format_html_join("", "{}", zip(marked))


@register.filter
@cache
def kind_words(kind: str) -> str:
    """What the pages call the things of which the audit log has the model's name."""
    names = {model._meta.model_name: str(model._meta.verbose_name) for model in apps.get_models()}
    return "person" if kind == "user" else names.get(kind, kind)
