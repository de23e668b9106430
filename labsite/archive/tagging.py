"""Tags, of one run or of many at once."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from django.db import transaction

from hologen.errors import FieldError, InputError
from labsite.accounts import audit
from labsite.accounts.models import User
from labsite.archive.models import LONGEST_TAG, MOST_TAGS, Tag, tag_name
from labsite.archive.seals.manifests import batches
from labsite.archive.search import catalogue
from labsite.runs.models import Run


def set_tags(user: User, run: Run, tags: Iterable[str]) -> list[str]:
    names = _new_names(tags)
    _retag(user, [run.pk], lambda _: names)
    return sorted(names)


def edit_tags(user: User, run: Run, tags: Sequence[str], was: Sequence[str]) -> list[str]:
    """Make the same additions and removals in the tags that the run has now."""
    wanted, before = _new_names(tags), set(map(tag_name, was))
    change_tags(user, [run.pk], wanted - before, before - wanted)
    return [tag.name for tag in Tag.objects.filter(run=run)]


def change_tags(user: User, run_ids: Sequence[int], add: Iterable[str], remove: Iterable[str]) -> int:
    """All of the runs, or none. Gives how many of them changed."""
    added, removed = _new_names(add, "add"), set(map(tag_name, remove))
    return _retag(
        user, run_ids, lambda names: {name for name in names if tag_name(name) not in removed} | added
    )


def _new_names(tags: Iterable[str], field: str = "tags") -> set[str]:
    names = set()
    for tag in (" ".join(each.split()) for each in tags):
        if len(tag) > LONGEST_TAG:
            raise FieldError(
                field,
                f": The tag “{tag[:20]}…” has {len(tag):,} characters. Shorten it to {LONGEST_TAG} or fewer.",
            )
        if "," in tag:
            raise FieldError(
                field, f": The tag “{tag}” has a comma. Leave the comma out, or make two tags of it."
            )
        names.add(tag_name(tag))
    return names - {""}


@transaction.atomic
def _retag(user: User, run_ids: Sequence[int], wanted: Callable[[set[str]], set[str]]) -> int:
    locked = Run.objects.select_for_update(no_key=True).filter(pk__in=run_ids).only("pk").order_by("pk")
    runs, present = list(locked), defaultdict[int, dict[str, int]](dict)
    for pk, run_id, name in Tag.objects.filter(run__in=run_ids).order_by().values_list("pk", "run", "name"):
        present[run_id][name] = pk
    changed, new, gone = [], [], []
    for run in runs:
        names = wanted(before := set(present[run.pk]))
        if len(names) > max(MOST_TAGS, len(before)):
            raise InputError(
                f"{run} would have {len(names):,} tags. A run may have at most {MOST_TAGS} tags."
            )
        if names != before:
            changed.append(run)
            new += [Tag(run=run, name=name) for name in names - before]
            gone += [present[run.pk][name] for name in before - names]
    for batch in batches(gone, 10_000):
        Tag.objects.filter(pk__in=batch).delete()
    Tag.objects.bulk_create(new)
    catalogue.reword(*changed)
    audit.record_each(user, "tagged", changed)
    return len(changed)
