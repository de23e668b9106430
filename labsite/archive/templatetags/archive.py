from typing import Any

from django import template

from hologen.analysis.figures import UNIFORMITY, Figure
from labsite.accounts.models import User
from labsite.archive.access import open_collections, visible_collections
from labsite.archive.search.listing import Row
from labsite.runs.models import Run

register = template.Library()


@register.filter
def figure(entry: Row, metric: Figure | None = None) -> str:
    return (metric or UNIFORMITY).text(entry.figures)


@register.filter
def size(count: int | None) -> str:
    """Of a file, in the decimal units of quotas."""
    for unit, scale in (("GB", 1e9), ("MB", 1e6), ("kB", 1e3)):
        if (count or 0) >= scale:
            return f"{(count or 0) / scale:,.1f}\N{NO-BREAK SPACE}{unit}"
    return f"{count or 0}\N{NO-BREAK SPACE}bytes"


@register.inclusion_tag("archive/column.html", takes_context=True)
def column(
    context: template.RequestContext, label: str, first: str, second: str, classes: str = ""
) -> dict[str, Any]:
    """A heading that sorts its list in the order `first`, and at the next click in the order `second`."""
    query = context.request.GET.copy()
    order = query.get("order", "")
    query["order"] = second if order == first else first
    query.pop("page", None)
    direction = "descending" if order.startswith(("-", "highest")) else "ascending"
    return {
        "label": label,
        "classes": classes,
        "query": query.urlencode(),
        "direction": direction if order in (first, second) else "",
    }


@register.inclusion_tag("archive/filing.html")
def filing(user: User, run: Run, rights: dict[str, bool]) -> dict[str, Any]:
    """A run's tags, collections and seal, for its page."""
    return {
        "run": run,
        "may": rights,
        "is_owner": run.owner_id == user.pk,
        "tags": [tag.name for tag in run.tags.all()],
        "collections": visible_collections(user).filter(runs=run),
        "open_collections": open_collections(user).exclude(runs=run),
    }
