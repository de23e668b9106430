"""The files that a link's page lists, and all of them as one ZIP file. That holds nothing more."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from django.db.models import QuerySet
from django.template.loader import render_to_string
from django.utils.text import slugify

from labsite.archive.eln.layout import LEFT_OUT, TARGET
from labsite.archive.eln.zipping import Member, made, stored, zipped
from labsite.archive.models import Link, terms_of
from labsite.archive.seals.manifests import batches, downloads
from labsite.archive.search.catalogue import size_of
from labsite.archive.sharing import citations
from labsite.archive.sharing.disclosure import Withheld
from labsite.core.storage import DamagedFile
from labsite.reports import facts
from labsite.runs.models import Run

CHECKSUMS = "checksums.sha256"


class Listed(NamedTuple):
    name: str
    about: str
    size: int


def listed(run: Run) -> list[Listed]:
    about = {file["name"]: file["about"] for file in facts.downloads(run)}
    files = [
        Listed(name, about.get(name, ""), size_of(sha256))
        for name, sha256 in downloads(run.files.all()).items()
    ]
    return [Listed(name, "The design as it was run", len(data)) for name, data in _made(run).items()] + files


def folder_of(run: Run) -> str:
    return f"run-{run.pk}{'-simulated' * run.simulated}"


def everything(link: Link, runs: QuerySet[Run], withheld: Iterable[Withheld] = ()) -> Iterator[bytes]:
    """`runs` are some or all of those that the link opens."""
    run_ids, left_out = list(runs.values_list("pk", flat=True)), list(map(str, withheld))
    title, citation = citations.title_of(link), citations.citation(link)
    about = {"title": title, "link": link, "terms": terms_of(link.subject), "citation": citation}

    def members() -> Iterator[Member]:
        folders, sums = [], []
        for batch in batches(run_ids, 20):
            loaded = runs.filter(pk__in=batch).select_related("design_version__design").order_by("pk")
            for run in loaded.prefetch_related("files"):
                folder = f"{folder_of(run)}/"
                try:
                    files = stored(run, folder, downloads(run.files.all()))
                except DamagedFile as error:
                    left_out.append(f"{run} is left out. {error}")
                    continue
                files += [made(folder + name, data) for name, data in _made(run).items()]
                folders.append((folder, facts.name_of(run), run.simulated, run.imported))
                sums += [f"{file.sha256}  {file.path}\n" for file in files]
                yield from files
        yield made(
            "README.txt", render_to_string("archive/download.txt", about | {"folders": folders}).encode()
        )
        yield made("citation.bib", f"{citation['bibtex']}\n".encode())
        yield made(CHECKSUMS, "".join(sums).encode())
        if left_out:
            yield made(LEFT_OUT, "".join(f"{line}\n" for line in left_out).encode())

    return zipped(slugify(title)[:40] or "hololab", members())


def _made(run: Run) -> dict[str, bytes]:
    return {TARGET: run.design_version.target_json.encode()} if run.design_version else {}
