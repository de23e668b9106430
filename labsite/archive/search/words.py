"""The words of a search, which find whatever a list prints of a run, and its notes."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime

from dateutil.relativedelta import relativedelta
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone
from django.utils.dates import MONTHS, MONTHS_3

from labsite.accounts.models import User
from labsite.archive.models import Seal, Tag, tag_name
from labsite.reports.models import Note
from labsite.rigs.models import Rig
from labsite.runs.models import Run

_MONTHS = {str(name).lower(): number for names in (MONTHS, MONTHS_3) for number, name in names.items()}
_RUN = r"(?:run\s+#?|#)?(?P<run>[0-9]{1,15})"
_FIGURE = r"(?P<value>[-−]?[0-9]{1,9}\.(?P<decimals>[0-9]{1,9}))(?:\s?(?P<unit>%|dB|µm))?"
_DATE = (
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun),?\s+)?(?:(?P<day>[0-9]{1,2})\s+)?"
    rf"(?P<month>{'|'.join(_MONTHS)})(?:\s+(?P<year>2[0-9]{{3}}))?"
    r"(?:,?\s+(?P<hour>[0-9]{1,2}):(?P<minute>[0-9]{2}))?"
)
_TERM = re.compile(rf'["“„][^"“”]+["“”]|(?:{_FIGURE}|{_DATE}|{_RUN})(?=,?(?:\s|$))|\S+', re.IGNORECASE)
# What comes along when words are copied from a page.
_AROUND = ' "“”„,·…'
_BADGES = {
    "unfinished": Q(state="running"),
    "failed": Q(state="failed"),
    "cancelled": Q(state="cancelled"),
    "simulated": Q(simulated=True),
    "imported": Q(imported=True),
    "sealed": Q(Exists(Seal.objects.filter(run=OuterRef("pk")))),
}


def conditions(words: str) -> Iterator[Q]:
    """One for each word, quoted phrase, date or "run 8". The entries need the alias `figure`."""
    terms = (" ".join(found[0].split()).strip(_AROUND) for found in _TERM.finditer(words))
    for term in dict.fromkeys(filter(None, terms)):
        yield Q(*_in_texts(term), *_in_facts(term), _connector=Q.OR)


def _in_texts(term: str) -> Iterator[Q]:
    pattern = pattern_of(term)
    each_word = Q(*(Q(words__contains=word) for word in term.casefold().split()))
    if " " in term:  # The catalogue has each word once, so their order is looked up in the texts.
        tags = Tag.objects.filter(run=OuterRef("pk"), name__iregex=pattern)
        notes = Note.objects.filter(run=OuterRef("pk"), text__iregex=pattern)
        yield each_word & (Q(name__iregex=pattern) | Q(Exists(tags)) | Q(Exists(notes)))
    else:
        yield each_word
    yield Q(method__icontains=term)
    yield Q(owner__in=User.objects.filter(Q(name__iregex=pattern) | Q(name="", email__iregex=pattern)))
    named = Q(foreign_name__iregex=pattern) | Q(foreign_name="", name__iregex=pattern)
    yield Q(rig__in=Rig.everywhere.filter(named))
    yield Q(Q(imported=True), Exists(Run.objects.filter(pk=OuterRef("pk"), origin__author__iregex=pattern)))


def pattern_of(text: str) -> str:
    """For `iregex`, which by itself knows the capitals of ASCII only in PostgreSQL's C locale."""
    return r"\s+".join("".join(map(_any_case, word)) for word in text.split())


def _any_case(letter: str) -> str:
    cases = {case for case in (letter, letter.lower(), letter.upper()) if len(case) == 1}
    return f"[{''.join(sorted(cases))}]" if len(cases) > 1 else re.escape(letter)


def _in_facts(term: str) -> Iterator[Q]:
    if badge := _BADGES.get(term.lower()):
        yield badge
    if term.startswith("#") and (name := tag_name(term[1:])):
        yield Q(pk__in=Tag.objects.filter(Q(name=name) | Q(name__startswith=f"{name} ")).values("run"))
    if found := re.fullmatch(_RUN, term, re.IGNORECASE):
        yield Q(pk=int(found["run"]))
    if found := re.fullmatch(_FIGURE, term, re.IGNORECASE):
        value, half = float(found["value"].replace("−", "-")), 0.5 / 10 ** len(found["decimals"])
        scale = 100 if found["unit"] == "%" else 1
        yield Q(figure__range=((value - half) / scale, (value + half) / scale))
    if (found := re.fullmatch(_DATE, term, re.IGNORECASE)) and (found["day"] or found["year"]):
        with suppress(ValueError, KeyError):  # There is no such day.
            yield _during(found)


def _during(date: re.Match[str]) -> Q:
    """That month, day or minute on the viewer's clock. With no year, it is this year's."""
    year, month = int(date["year"] or timezone.localdate().year), _MONTHS[date["month"].casefold()]
    start = datetime(year, month, int(date["day"] or 1), tzinfo=timezone.get_current_timezone())
    length = relativedelta(days=1) if date["day"] else relativedelta(months=1)
    if date["day"] and date["hour"]:
        start = start.replace(hour=int(date["hour"]), minute=int(date["minute"]))
        length = relativedelta(minutes=1)
    return Q(created_at__gte=start, created_at__lt=start + length)
