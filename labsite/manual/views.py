import json
import mimetypes
from pathlib import Path

from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.cache import get_conditional_response
from django.views.decorators.http import require_safe

from labsite.core.downloads import release_connection, saving_as
from labsite.manual.building import CONTENTS, RETRY_S, NotBuilt, built_manual
from labsite.manual.search import LONGEST_QUERY, MOST_RESULTS, search

# Python 3.11 does not know the first, and Windows may call the second plain text.
KINDS = {".webp": "image/webp", ".js": "text/javascript"}


@login_not_required
@require_safe
def manual(request: HttpRequest, path: str = "") -> HttpResponse:
    release_connection()  # The first request waits for the build.
    try:
        folder = built_manual()
    except NotBuilt:
        response = render(request, "manual/not_built.html", status=503)
        response["Retry-After"] = RETRY_S
        return response
    if path.rstrip("/") == "search":
        answer = search(folder, request.GET.get("q", ""))
        return _render(request, folder, "search", answer=answer, most=MOST_RESULTS)
    files = {file.relative_to(folder).as_posix(): file for file in folder.rglob("*") if file.is_file()}
    if f"{path}/index.json" in files:
        return redirect(f"/manual/{path}/?{request.GET.urlencode()}".rstrip("?"))
    if path[-1:] in ("", "/") and (file := files.get(f"{path}index.json")):
        return _render(request, folder, "page", name=path.rstrip("/"), page=json.loads(file.read_bytes()))
    if path in files and path.startswith(("_images/", "_downloads/", "_static/")):
        return _file(request, files[path], f'"{folder.name}"')
    raise Http404


def _render(request: HttpRequest, folder: Path, template: str, **context: object) -> HttpResponse:
    context |= {"menu": json.loads((folder / CONTENTS).read_bytes()), "longest_query": LONGEST_QUERY}
    return render(request, f"manual/{template}.html", context)


def _file(request: HttpRequest, file: Path, etag: str) -> HttpResponse:
    kind = KINDS.get(file.suffix) or mimetypes.guess_type(file)[0] or "application/octet-stream"
    headers = {"ETag": etag, "Cache-Control": "no-cache"}
    saving = saving_as(file.name) if file.parents[1].name == "_downloads" else {}
    response = HttpResponse(file.read_bytes(), kind, headers=headers | saving)
    return get_conditional_response(request, etag, response=response) or response
