"""What a link opens, for anyone who has it: reports and files, and never notes or tags."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.views.decorators.http import require_safe

from labsite.archive.access import get_link, linked_runs
from labsite.archive.citations import citation
from labsite.archive.listing import Listing
from labsite.archive.models import Entry, Link
from labsite.downloads import attachment
from labsite.paging import page_of
from labsite.reports.views import report_context
from labsite.runs import files


def by_link(view: Callable[..., HttpResponseBase]) -> Callable[..., HttpResponseBase]:
    """Nothing is cached or indexed, so that revoking the link ends it."""

    @login_not_required
    @require_safe
    @wraps(view)
    def opened(request: HttpRequest, token: str, **place: Any) -> HttpResponseBase:
        response = view(request, get_link(token), **place)
        response["Cache-Control"], response["X-Robots-Tag"] = "no-store", "noindex"
        return response

    return opened


@by_link
def shared(request: HttpRequest, link: Link, run_id: int | None = None) -> HttpResponseBase:
    context: dict[str, Any] = {"link": link, "citation": citation(link)}
    if run_id is None and link.collection:
        entries = Entry.objects.filter(pk__in=linked_runs(link).values("pk")).order_by("pk")
        context |= {"collection": link.collection, "page": page_of(request, Listing(entries))}
        return render(request, "archive/shared_collection.html", context)
    run = get_object_or_404(linked_runs(link), pk=link.run_id if run_id is None else run_id)
    address = reverse("archive:shared-file", args=[link.token, run.pk, "-"]).removesuffix("-")
    context |= report_context(run, address) | {"frame": "archive/shared_run.html"}
    return render(request, "reports/report.html", context)


@by_link
def shared_file(request: HttpRequest, link: Link, run_id: int, name: str) -> HttpResponseBase:
    run = get_object_or_404(linked_runs(link), pk=run_id)
    if name != "target.json":
        return files.attachment(run, name)
    assert run.design_version is not None
    return attachment(run.design_version.target_json, files.saved_as(run, name), "application/json")
