from typing import Any

from django.db.models import OuterRef, Subquery
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBadRequest
from django.shortcuts import render
from django.views.decorators.cache import cache_control, never_cache
from pydantic import RootModel

from hologen.errors import InputError, checked
from hologen.shapes import Shape
from hologen.target import Target
from labsite.accounts.access import person
from labsite.core.paging import page_of
from labsite.designs import library, run_options
from labsite.designs.access import design_for, designs_for, version_for
from labsite.designs.api.settings import Settings, settings_of
from labsite.designs.examples import EXAMPLES, example
from labsite.designs.examples.room import REFERENCE, Room
from labsite.designs.examples.shapes import samples
from labsite.designs.models import Design, DesignVersion
from labsite.designs.schemas import described
from labsite.designs.thumbnails import sketch_png, thumbnail
from labsite.rigs.access import visible_rigs
from labsite.rigs.calibrations import setup_of
from labsite.rigs.models import Rig

PAGE_SIZE = 24


def design_list(request: HttpRequest) -> HttpResponse:
    trash, search = "trash" in request.GET, request.GET.get("q", "")
    newest = DesignVersion.objects.filter(design=OuterRef("pk"), number=OuterRef("version_number"))
    designs = library.find_designs(person(request), search, trash).select_related("owner")
    designs = designs.annotate(summary=Subquery(newest.values("summary")))
    page = page_of(request, designs, PAGE_SIZE)
    context = {"page": page, "trash": trash, "search": search, "moved": _moved(request)}
    return render(request, "designs/list.html", context)


def _moved(request: HttpRequest) -> Design | None:
    """The design that the list has just put into the trash, or taken out of it."""
    number = request.GET.get("moved", "")
    if not (number.isdecimal() and len(number) < 19):
        return None
    return designs_for(person(request), "manage").filter(pk=number).first()


def new(request: HttpRequest) -> HttpResponse:
    """Nothing is stored until the first edit or run."""
    target, rig = Target(name="", planes=()), None
    if "example" in request.GET:
        rig = _rig_for_example(request)
        room = Room.of(setup_of(rig, skip_damaged=True)) if rig else REFERENCE
        target = _example(request.GET["example"], room)
    design = {"id": None, "version": 0, "target": target.model_dump(mode="json")}
    return _editor(request, design | {"example_rig": rig.pk if rig else None}, Settings())


def _rig_for_example(request: HttpRequest) -> Rig | None:
    """The one that the address names, else the one that the editor chooses when it is first opened."""
    rigs = [rig for rig in visible_rigs(person(request)) if rig.description]
    return min(rigs, key=lambda rig: (str(rig.pk) != request.GET.get("rig"), not rig.online), default=None)


@never_cache
def edit(request: HttpRequest, design_id: int) -> HttpResponse:
    try:
        design = design_for(person(request), design_id)
    except Http404:
        # The browser may hold unsaved edits of a design whose share has ended. This page offers them back.
        return render(request, "designs/missing.html", status=404)
    return _editor(request, described(design, person(request)).model_dump(mode="json"), settings_of(design))


@cache_control(private=True, max_age=86400)
def version_thumbnail(request: HttpRequest, design_id: int, number: int) -> HttpResponse:
    version = version_for(person(request), design_id, number)
    return HttpResponse(thumbnail(version.target), content_type="image/svg+xml")


@cache_control(private=True, max_age=86400)
def example_thumbnail(request: HttpRequest, slug: str) -> HttpResponse:
    return HttpResponse(thumbnail(_example(slug)), content_type="image/svg+xml")


@cache_control(private=True, max_age=86400)
def sketch(request: HttpRequest) -> HttpResponse:
    """The picture with which the editor's views draw a beam. `shape` is as in a target file."""
    try:
        shape = checked(RootModel[Shape], request.GET.get("shape", "")).root
    except InputError as error:
        return HttpResponseBadRequest(str(error), content_type="text/plain; charset=utf-8")
    return HttpResponse(sketch_png(shape), content_type="image/png")


def _example(slug: str, room: Room = REFERENCE) -> Target:
    if slug not in EXAMPLES:
        raise Http404("There is no such example.")
    return example(slug, room)


def _editor(request: HttpRequest, design: dict[str, Any], settings: Settings) -> HttpResponse:
    opened = {
        **design,
        "person": person(request).pk,
        "settings": settings.model_dump(mode="json"),
        "samples": [shape.model_dump(mode="json") for shape in samples(REFERENCE)],
    }
    return render(request, "designs/editor.html", {"opened": opened, **run_options.offered()})
