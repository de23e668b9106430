from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from labsite.accounts.access import person
from labsite.archive.access import get_collection
from labsite.archive.eln import exporting
from labsite.archive.eln.parts import parts_of


def export_page(request: HttpRequest, collection_id: int | None = None) -> HttpResponse:
    user = person(request)
    collection = None if collection_id is None else get_collection(user, collection_id)
    export = exporting.of_collection(user, collection) if collection else exporting.of_all_work(user)
    return render(request, "archive/export.html", {"collection": collection, "parts": parts_of(export)})


def import_page(request: HttpRequest) -> HttpResponse:
    return render(request, "archive/import.html", {"largest_bytes": settings.LARGEST_IMPORT_BYTES})
