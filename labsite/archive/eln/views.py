from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render


def import_page(request: HttpRequest) -> HttpResponse:
    return render(request, "archive/import.html", {"largest_bytes": settings.LARGEST_IMPORT_BYTES})
