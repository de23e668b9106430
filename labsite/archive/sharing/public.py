"""What a link opens, for anyone who has it: reports and files, and never notes or tags."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.db.models import Count, Q, Sum
from django.http import Http404, HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.views.decorators.http import require_safe

from labsite.archive.access import get_link, linked_runs
from labsite.archive.eln.layout import MANIFEST, TARGET
from labsite.archive.models import Entry, Link, Seal, terms_of
from labsite.archive.seals.manifests import sealed_texts, stored_files
from labsite.archive.search import catalogue, thumbnails
from labsite.archive.search.listing import Listing
from labsite.archive.sharing import citations, disclosure, downloading
from labsite.archive.terms import NAMELESS, public_name
from labsite.core.downloads import attachment, download
from labsite.core.paging import page_of
from labsite.reports import facts
from labsite.reports.views import report_context
from labsite.runs import files

PAGE_SIZE = 24
ZIP = "application/zip"


def by_link(view: Callable[..., HttpResponseBase]) -> Callable[..., HttpResponseBase]:
    """Nothing is cached or indexed, so that revoking the link ends it."""

    @login_not_required
    @require_safe
    @wraps(view)
    def opened(request: HttpRequest, token: str, **place: Any) -> HttpResponseBase:
        try:
            link = get_link(token)
        except Http404:
            response: HttpResponseBase = render(request, "archive/dead_link.html", status=404)
        else:
            response = view(request, link, **place)
        response["Cache-Control"], response["X-Robots-Tag"] = "no-store", "noindex"
        return response

    return opened


@by_link
def shared(request: HttpRequest, link: Link, run_id: int | None = None) -> HttpResponseBase:
    terms = terms_of(link.subject)
    context: dict[str, Any] = {
        "link": link,
        "terms": terms,
        "makers": [] if terms.authors else citations.makers_of(link),
        "citation": citations.citation(link),
        "publisher": citations.publisher(),
    }
    if run_id is None and link.collection:
        return render(request, "archive/shared_collection.html", context | _collection_context(request, link))
    run = get_object_or_404(linked_runs(link), pk=link.run_id if run_id is None else run_id)
    address = reverse("archive:shared-file", args=[link.token, run.pk, "-"]).removesuffix("-")
    listed = downloading.listed(run)
    context |= {"run": run, "files": address, "listed": listed, "all_bytes": sum(f.size for f in listed)}
    context |= report_context(run, address) if run.report else {"provenance": facts.provenance(run)}
    if terms.authors or public_name(facts.author_of(run)) == NAMELESS:
        context["provenance"] = facts.without_author(context["provenance"])
    frame = "archive/shared_run.html"
    return render(request, "reports/report.html" if run.report else frame, context | {"frame": frame})


def _collection_context(request: HttpRequest, link: Link) -> dict[str, Any]:
    catalogue.enter(catalogue.unlisted(runs := linked_runs(link)))
    entries = Entry.objects.filter(pk__in=runs.values("pk")).order_by("pk")
    page = page_of(request, Listing(entries), PAGE_SIZE)
    return {
        "collection": link.collection,
        "page": page,
        "pictured": thumbnails.pictured(page),
        "withheld": disclosure.withheld(link),
        **entries.aggregate(
            all_bytes=Sum("download_bytes"),
            simulated_runs=Count("pk", filter=Q(simulated=True)),
        ),
    }


@by_link
def thumbnail(request: HttpRequest, link: Link, run_id: int) -> HttpResponseBase:
    return thumbnails.thumbnail(get_object_or_404(linked_runs(link).only("pk"), pk=run_id).pk)


@by_link
def all_files(request: HttpRequest, link: Link, run_id: int | None = None) -> HttpResponseBase:
    runs = linked_runs(link)
    if (run_id := link.run_id if run_id is None else run_id) is not None:
        runs = runs.filter(pk=run_id)
        name = downloading.folder_of(get_object_or_404(runs.only("simulated")))
        return download(downloading.everything(link, runs), f"{name}.zip", ZIP)
    name = citations.title_of(link)[:60] + "-simulated" * runs.filter(simulated=True).exists()
    return download(downloading.everything(link, runs, disclosure.withheld(link)), f"{name}.zip", ZIP)


@by_link
def shared_file(request: HttpRequest, link: Link, run_id: int, name: str) -> HttpResponseBase:
    """One of a run's downloads. Of a sealed run, also its manifest and each name in that."""
    run = get_object_or_404(linked_runs(link), pk=run_id)
    sealed, saved_as = hasattr(run, "seal"), files.saved_as(run, name)
    if (name == TARGET and run.design_version) or (sealed and name == "record.json"):
        return attachment(sealed_texts(run)[name], saved_as, "application/json")
    if sealed and name == MANIFEST:
        return attachment(run.seal.manifest, saved_as, "text/plain")
    if sealed and "/" in name and (sha256 := stored_files(run).get(name)):
        return files.stored_attachment(run, name, sha256)
    return files.attachment(run, name)


@by_link
def manifest(request: HttpRequest, link: Link) -> HttpResponseBase:
    return attachment(_seal(link).manifest, MANIFEST, "text/plain")


@by_link
def run_manifest(request: HttpRequest, link: Link, number: int) -> HttpResponseBase:
    """It holds only hashes, so that of a withheld run is given too."""
    runs = disclosure.numbered_runs(link) if _seal(link).collection_id else {}
    return attachment(
        get_object_or_404(Seal, run=runs.get(number, 0)).manifest, f"{number}.sha256", "text/plain"
    )


@by_link
def sealed_files(request: HttpRequest, link: Link) -> HttpResponseBase:
    return download(disclosure.sealed_zip(link, _seal(link)), "sealed.zip", ZIP)


def _seal(link: Link) -> Seal:
    if seal := link.seal:
        return seal
    raise Http404
