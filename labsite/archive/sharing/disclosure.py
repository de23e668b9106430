"""What a link gives of a seal, so that a visitor can check it, and what it withholds."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.template.defaultfilters import pluralize

from labsite.archive.access import linked_runs
from labsite.archive.eln.layout import LEFT_OUT, MANIFEST, TIME_STAMP
from labsite.archive.eln.zipping import Member, made, stored, zipped
from labsite.archive.models import Link, Seal
from labsite.archive.seals.manifests import batches, sealed_texts, stored_files, with_parts
from labsite.core.storage import DamagedFile
from labsite.runs.models import Run, State


@dataclass(frozen=True)
class Withheld:
    """Runs of a collection that its link does not open. Their numbers are those of its manifest."""

    count: int
    reason: str
    manifests: list[str]

    def __str__(self) -> str:
        named = f" ({', '.join(self.manifests)})" if self.manifests else ""
        return f"{self.count:,} run{pluralize(self.count, ' is,s are')} withheld{named}: {self.reason}."


def numbered_runs(link: Link) -> dict[int, int]:
    """The id of each run of a sealed collection, by the number that the manifest gives it."""
    assert link.collection is not None
    runs = sorted(link.collection.runs.values_list("seal__sha256", "pk"))
    return {number: pk for number, (_, pk) in enumerate(runs, 1)}


def withheld(link: Link) -> list[Withheld]:
    if link.collection is None:
        return []
    runs = link.collection.runs.filter(binned_at=None)
    foreign = set(runs.exclude(owner=link.by).values_list("pk", flat=True))
    numbered = numbered_runs(link) if link.seal else {}
    names = [f"runs/{number}.sha256" for number, pk in numbered.items() if pk in foreign]
    unfinished = 0 if numbered else runs.filter(owner=link.by).exclude(state=State.DONE).count()
    groups = [
        Withheld(len(foreign), "this link does not open other people's work", names),
        Withheld(unfinished, "only runs that are done are shown", []),
    ]
    return [group for group in groups if group.count]


def sealed_zip(link: Link, seal: Seal) -> Iterator[bytes]:
    """Every manifest, and beside each the files that it names, unless the run is withheld."""
    opened = set(linked_runs(link).values_list("pk", flat=True))
    numbers = {pk: number for number, pk in numbered_runs(link).items()} if link.collection else {}
    left_out = list(map(str, withheld(link)))

    def members() -> Iterator[Member]:
        yield made(MANIFEST, seal.manifest.encode())
        if hasattr(seal, "time_stamp"):
            yield made(TIME_STAMP, bytes(seal.time_stamp.reply))
        for batch in batches(numbers or opened, 20):
            for run in with_parts(Run.objects.filter(pk__in=batch).select_related("seal")):
                if numbers:
                    yield made(f"runs/{numbers[run.pk]}.sha256", run.seal.manifest.encode())
                if run.pk in opened:
                    yield from _members_of(run, f"runs/{numbers[run.pk]}/" if numbers else "", left_out)
        if left_out:
            yield made(LEFT_OUT, "".join(f"{line}\n" for line in left_out).encode())

    return zipped("sealed", members())


def _members_of(run: Run, folder: str, left_out: list[str]) -> Iterator[Member]:
    try:
        files = stored(run, folder, stored_files(run))
    except DamagedFile as error:
        left_out.append(f"{run} is left out. {error}")
        return
    yield from (made(folder + name, text.encode()) for name, text in sealed_texts(run).items())
    yield from files
