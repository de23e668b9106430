import json
import mimetypes
from pathlib import Path

from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.cache import get_conditional_response
from django.views.decorators.http import require_safe

from labsite.core.downloads import release_connection, saving_as
from labsite.manual.building import CONTENTS, built_manual

# Python 3.11 does not know the first, and Windows may call the second plain text.
KINDS = {".webp": "image/webp", ".js": "text/javascript"}


@login_not_required
@require_safe
def manual(request: HttpRequest, path: str = "") -> HttpResponse:
    release_connection()  # The first request waits for the build.
    folder = built_manual()
    files = {file.relative_to(folder).as_posix(): file for file in folder.rglob("*") if file.is_file()}
    if f"{path}/index.json" in files:
        return redirect(f"/manual/{path}/?{request.GET.urlencode()}".rstrip("?"))
    if path[-1:] in ("", "/") and f"{path}index.json" in files:
        return _page(request, folder, path.rstrip("/"))
    if path in files and (
        path == "searchindex.js" or path.startswith(("_images/", "_downloads/", "_static/"))
    ):
        return _file(request, files[path], f'"{folder.name}"')
    raise Http404


def _page(request: HttpRequest, folder: Path, name: str) -> HttpResponse:
    page, menu = (json.loads(file.read_bytes()) for file in (folder / name / "index.json", folder / CONTENTS))
    return render(request, "manual/page.html", {"name": name, "page": page, "menu": menu})


def _file(request: HttpRequest, file: Path, etag: str) -> HttpResponse:
    kind = KINDS.get(file.suffix) or mimetypes.guess_type(file)[0] or "application/octet-stream"
    headers = {"ETag": etag, "Cache-Control": "no-cache"}
    saving = saving_as(file.name) if file.parents[1].name == "_downloads" else {}
    response = HttpResponse(file.read_bytes(), kind, headers=headers | saving)
    return get_conditional_response(request, etag, response=response) or response
