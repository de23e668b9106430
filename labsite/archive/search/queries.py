"""Finding runs. It reads only the catalogue's narrow rows, so that it stays quick in a large lab."""

from collections.abc import Iterator
from datetime import date, datetime, time
from typing import Annotated, Literal

from django.db.models import Case, Q, QuerySet, When
from django.utils import timezone
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, WithJsonSchema

from hologen.analysis.figures import FIGURES
from labsite.accounts.directory.groups import visible_groups
from labsite.accounts.models import Group, User
from labsite.archive.access import visible_collections
from labsite.archive.models import Collection, Entry, Tag, tag_name
from labsite.archive.schemas import NO_NUL, Id
from labsite.archive.search import orders, words
from labsite.runs.access import granted
from labsite.runs.models import Share

Words = Annotated[str, Field(max_length=200, pattern=NO_NUL)]
Day = Annotated[date, Field(ge=date(1970, 1, 2), le=date(2999, 12, 31))]
Outcome = Literal["running", "done", "failed", "cancelled"]


def _declared(key: str) -> str:
    if key not in (keys := [figure.key for figure in FIGURES]):
        raise ValueError(f"Choose from {', '.join(keys)}")
    return key


_KEYS = WithJsonSchema({"type": "string", "enum": [figure.key for figure in FIGURES]})
FigureKey = Annotated[str, AfterValidator(_declared), _KEYS]


class Search(BaseModel):
    """A run must meet all that is given."""

    model_config = ConfigDict(allow_inf_nan=False, str_strip_whitespace=True)

    q: Words = Field("", description="Words or quoted phrases in its notes, or in what a list shows of it")
    tag: Words = ""
    person: Words = Field("", description="Part of its owner's name or address")
    group: Id | None = Field(None, description="Made by a member of this group, or shared with it")
    course: Id | None = None
    collection: Id | None = None
    rig: Id | None = None
    method: Words = ""
    state: Outcome | None = None
    simulated: bool | None = None
    imported: bool | None = None
    since: Day | None = Field(None, description="The first day")
    until: Day | None = Field(None, description="The last day")
    metric: FigureKey = Field("uniformity", description="As measured; efficiency as predicted")
    above: float | None = None
    below: float | None = None
    order: orders.Order = Field(
        "newest", description="By age, by the metric, or by a column; a minus sign reverses a column"
    )


def find(user: User, search: Search) -> QuerySet[Entry]:
    entries = Entry.objects.alias(figure=Entry.value_of(search.metric))
    # The dearest test comes last, for SQLite, which takes them as they come.
    entries = entries.filter(*_conditions(user, search), Q(binned=False), _row_by_row(granted(user)))
    return orders.of_runs(entries, search.order)


def _row_by_row(condition: Q) -> Q:
    """Keeps indexes out of a condition that most rows may meet.

    SQLite would fetch those rows through the index and sort them, which takes far longer than a scan.
    """
    return Q(Case(When(condition, then=True), default=False))


def _conditions(user: User, search: Search) -> Iterator[Q]:
    yield from words.conditions(search.q)
    if search.tag:
        names = {tag_name(search.tag), tag_name(search.tag.removeprefix("#"))}
        yield Q(pk__in=Tag.objects.filter(name__in=names).values("run"))
    if search.person:
        pattern = words.pattern_of(search.person)
        yield Q(owner__in=User.objects.filter(Q(email__iregex=pattern) | Q(name__iregex=pattern)))
    if search.course:
        yield Q(pk__in=Share.objects.filter(source=f"/courses/{search.course}").values("run"))
    if search.collection:
        collection = visible_collections(user).filter(pk=search.collection)
        yield Q(pk__in=Collection.runs.through.objects.filter(collection__in=collection).values("run"))
    if search.method:
        yield Q(method=search.method) | Q(method__startswith=f"{search.method}+")
    exact = {
        "rig": search.rig,
        "state": search.state,
        "simulated": search.simulated,
        "imported": search.imported,
        "created_at__gte": search.since and timezone.make_aware(datetime.combine(search.since, time.min)),
        "created_at__lte": search.until and timezone.make_aware(datetime.combine(search.until, time.max)),
        "figure__gt": search.above,
        "figure__lt": search.below,
    }
    if given := {lookup: value for lookup, value in exact.items() if value is not None}:
        yield _row_by_row(Q(**given))
    if search.group:
        group = visible_groups(user).filter(pk=search.group)
        members = Group.members.through.objects.filter(group__in=group).values("user")
        shared = Share.objects.filter(group__in=group).values("run")
        yield _row_by_row(Q(owner__in=members) | Q(pk__in=shared))
