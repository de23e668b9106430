"""The small picture by which a run is known in a list. It was drawn when the run was captured."""

from collections.abc import Iterable

from django.http import Http404, HttpResponse

from labsite.archive.search.listing import Row
from labsite.core import storage
from labsite.runs.models import Frame

_PREVIEWED = Frame.objects.exclude(preview_sha256="")


def pictured(rows: Iterable[Row]) -> set[int]:
    """The ids of those that have a thumbnail which will not change."""
    ids = [row.pk for row in rows if row.state != "running"]
    return set(
        _PREVIEWED.filter(round__run__in=ids).order_by().values_list("round__run", flat=True).distinct()
    )


def thumbnail(run_id: int) -> HttpResponse:
    """The middle plane as it was last captured."""
    frames = _PREVIEWED.filter(round__run=run_id).order_by("pk")
    previews = list(dict(frames.values_list("plane", "preview_sha256")).values())
    if not previews:
        raise Http404
    picture = storage.get(previews[len(previews) // 2], f"The preview of run {run_id}")
    return HttpResponse(picture, "image/png", headers={"Cache-Control": "private, max-age=3600"})
