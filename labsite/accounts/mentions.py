"""How the audit log and notices refer to a person or a time.

A text is given in parts, such as `("With ", user)`. It is stored as it read that day, beside the id of each
person and the place of their name. So a name can be erased without looking for it among the other words.
A time is stored likewise, so that each reader gets it on their own clock.
"""

from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime
from types import SimpleNamespace
from typing import Any

from django.db.models import Model, QuerySet
from django.utils import timezone

from labsite.accounts.clock import HasSpan, span_words, when_words, zone_name
from labsite.accounts.models import AuditEntry, Notice, User

# Among the keys of `mentions`, it begins a moment or a span in ISO 8601.
TIME = "@"


@dataclass(frozen=True)
class Mention:
    """Words other than their present name that stand for a person, such as their address."""

    user: User
    words: str

    def __str__(self) -> str:
        return self.words


Part = str | Model | Mention | datetime | HasSpan
Text = Part | tuple[Part, ...]


def written(**texts: Text) -> dict[str, Any]:
    """A row's fields: each text as a string, and `mentions`, which has [field, start, end] by key."""
    fields, mentions = dict.fromkeys(texts, ""), defaultdict(list)
    for field, text in texts.items():
        for part in text if isinstance(text, tuple) else (text,):
            start = len(fields[field])
            key = _key(part)
            with timezone.override(None):
                fields[field] += f"{_time_words(key)} ({zone_name()})" if key.startswith(TIME) else str(part)
            if key:
                mentions[key].append([field, start, len(fields[field])])
    return {**fields, "mentions": dict(mentions)}


def _key(part: Part) -> str:
    if isinstance(user := part.user if isinstance(part, Mention) else part, User):
        return str(user.pk)
    if isinstance(part, str | Model) or not isinstance(part, datetime | HasSpan):
        return ""
    moments = [part] if isinstance(part, datetime) else [part.start, part.end]
    return TIME + "/".join(moment.astimezone(UTC).isoformat() for moment in moments)


def _time_words(key: str) -> str:
    start, *end = map(datetime.fromisoformat, key.removeprefix(TIME).split("/"))
    return span_words(SimpleNamespace(start=start, end=end[0])) if end else when_words(start)


def times_in(row: AuditEntry | Notice) -> list[tuple[str, int, int, str]]:
    """The field, start, end and key of each time that it mentions, from the last to the first."""
    places = ((*place, key) for key in row.mentions if key.startswith(TIME) for place in row.mentions[key])
    return sorted(places, reverse=True)


def worded(row: AuditEntry | Notice, field: str) -> str:
    """One of its texts, with the times on the current clock."""
    text = getattr(row, field)
    for name, start, end, key in times_in(row):
        if name == field:
            text = text[:start] + _time_words(key) + text[end:]
    return text


def erase(rows: QuerySet, user: User, pseudonym: str) -> None:
    """Put other words wherever the rows mention the person."""
    changed, fields = list(rows.filter(mentions__has_key=str(user.pk))), {"mentions"}
    for row in changed:
        for place in sorted(row.mentions.pop(str(user.pk)), reverse=True):
            # An old entry may have had a name alone, which several people bore.
            unsure = any(place in places for places in row.mentions.values())
            _replace(row, place, "someone" if unsure else pseudonym)
            fields.add(place[0])
    rows.bulk_update(changed, list(fields), batch_size=100)


def _replace(row: Any, place: list, words: str) -> None:
    field, start, end = place
    text = getattr(row, field)
    setattr(row, field, text[:start] + words + text[end:])
    shift = len(words) - (end - start)
    for places in row.mentions.values():
        places[:] = [
            [name, first + shift, last + shift] if name == field and first >= end else [name, first, last]
            for name, first, last in places
            if [name, first, last] != place
        ]
