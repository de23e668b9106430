"""How to cite what a link opens."""

import re
from urllib.parse import urlsplit

from django.conf import settings

from labsite.archive.access import linked_runs
from labsite.archive.models import Link, terms_of
from labsite.archive.terms import Creator, public_name
from labsite.reports import facts

_TEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_TEX |= {"{": r"\textbraceleft{}", "}": r"\textbraceright{}"} | {sign: f"\\{sign}" for sign in "&%$#_"}


def publisher() -> str:
    return f"Hololab at {urlsplit(settings.SITE_URL).netloc}"


def citation(link: Link) -> dict[str, str]:
    """Its `url`, a `text` in the style of APA, and `bibtex`."""
    run, title, year, terms = link.run, title_of(link), link.subject.created_at.year, terms_of(link.subject)
    if authors := terms.authors:
        named, in_tex = "; ".join(author.name for author in authors), list(map(_tex_name, authors))
    else:
        named, in_tex = ", ".join(makers := makers_of(link)), [f"{{{_tex(maker)}}}" for maker in makers]
    runs, seal = linked_runs(link), link.seal
    notes = ["Data set"]
    if runs.filter(simulated=True).exists():
        notes.append("from a simulated rig" if run else "includes runs of a simulated rig")
    if runs.filter(imported=True).exists():
        notes.append("imported from another lab" if run else "includes runs imported from another lab")
    url, lab = settings.SITE_URL + link.get_absolute_url(), publisher()
    kind, sealed = ", ".join(notes), f" Sealed, SHA-256 {seal.sha256}." if seal else ""
    fields = {"title": title, "year": str(year), "publisher": lab, "note": f"{kind}.{sealed}"}
    fields |= {"copyright": terms.granted.name} if terms.granted else {}
    lines = [
        "author = {" + " and ".join(in_tex) + "}",
        *(f"{key} = {{{_tex(text)}}}" for key, text in fields.items()),
    ]
    return {
        "url": url,
        "text": f"{named} ({year}). {title} [{kind}]. {lab}.{sealed} {url}",
        "bibtex": ",\n  ".join([f"@misc{{hololab{link.pk}", *lines, f"url = {{{url}}}\n}}"]),
    }


def title_of(link: Link) -> str:
    return facts.name_of(link.run) if link.run else str(link.collection)


def makers_of(link: Link) -> list[str]:
    """Whoever made the runs. To import them is not to make them."""
    if link.run:
        return [public_name(facts.author_of(link.run))]
    runs = linked_runs(link).order_by("pk")
    origins = runs.filter(imported=True).values_list("origin", flat=True)
    own = [str(link.by)] if not origins or runs.filter(imported=False).exists() else []
    makers = [*own, *(origin.get("author") or str(link.by) for origin in origins)]
    return list(dict.fromkeys(map(public_name, makers)))


def _tex_name(author: Creator) -> str:
    """BibTeX cuts a list at each "and", and a name at each comma, unless they stand in braces."""
    given = re.sub(r"\band\b|,", r"{\g<0>}", _tex(author.given), flags=re.IGNORECASE)
    return f"{{{_tex(author.family)}}}" + (f", {given}" if given else "")


def _tex(words: str) -> str:
    return " ".join(words.split()).translate(str.maketrans(_TEX))
