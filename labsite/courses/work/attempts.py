"""A run of a team's design for a part is an attempt, wherever it was started.

Once the work is submitted, overdue or archived, and for anyone outside the team, it is an ordinary run.
"""

from collections import Counter
from collections.abc import Sequence

from django.db.models import F
from django.template.defaultfilters import pluralize

from hologen.errors import InputError
from hologen.procedures import get_procedure
from hologen.procedures.own_phase import OWN_PHASE
from hologen.target import Target
from labsite.courses.figures import measure
from labsite.courses.models import Attempt, Enrolment, PartDesign, Work
from labsite.courses.spec import Part
from labsite.courses.work.working import closed, locked_work, number_in, part_of
from labsite.runs.models import Frame, Right, Run, Share, State
from labsite.runs.rounds import was_solved_here


def _part_design(run: Run) -> PartDesign | None:
    if run.design_version is None or run.imported or get_procedure(run.procedure).takes_frame:
        return None
    designs = PartDesign.objects.select_related("work__assignment__course", "work__team__group")
    return designs.filter(design=run.design_version.design_id).first()


def _coursework(run: Run) -> tuple[Enrolment, Work, int] | None:
    if not (found := _part_design(run)) or found.work.assignment.course.archived:
        return None
    me = found.work.team.enrolments.filter(user=run.owner).first()
    if not me or not (me.is_staff or found.work.assignment.published):
        return None
    work = locked_work(found.work.assignment, found.work.team)
    return None if closed(me, work) else (me, work, found.part)


def check(runs: Sequence[Run]) -> None:
    """Refuse, at no cost, runs that could not be submitted. The others take their team's turns."""
    if not (found := _coursework(first := runs[0])):
        return
    me, work, number = found
    assignment, part = work.assignment, part_of(work.assignment, number)
    for run in runs:
        if not part.own_phase:
            _require_method(run, part)
        elif run.phases or not me.is_staff:  # The staff run the solution with one of the lab's methods.
            _require_own_phase(run, part)
        _require_design(run, part)
    rigs = list(assignment.rigs.all())
    if rigs and first.rig not in rigs and not first.rig.practice:
        if names := " or ".join(str(rig) for rig in rigs if not rig.retired):
            raise InputError(f"{assignment} is done on {names}.")
        raise InputError(f"The rig for {assignment} has been retired. Ask your instructor to choose another.")
    if missing := [asked for asked in part.predictions if asked not in _predictions(work, part)]:
        raise InputError(
            f"Answer question {missing[0]} of {assignment} first. A prediction must come before its run."
        )
    used, allowed = _used(work, number), work.allowed_attempts
    if allowed and used + len(runs) > allowed and _counts(first, work) and not me.is_staff:
        if used < allowed:
            raise InputError(f"That would use {len(runs)} attempts, and your team has {allowed - used} left.")
        raise InputError(
            f"Your team has used all {allowed} attempts at this part. "
            "Submit one of them, or ask your instructor for more."
        )
    for run in runs:
        run.group = work.team.group


def _used(work: Work, number: int) -> int:
    attempts = work.attempts.filter(part=number).select_related("run").defer("run__report", "run__result")
    return sum(each.still_counts for each in attempts)


def costs(runs: Sequence[Run], only_last: bool = False) -> list[str]:
    """Nothing is spent where attempts have no limit, as the staff's have none."""
    attempts = Attempt.objects.filter(run__in=runs, counts=True).select_related("work__assignment")
    attempts = attempts.exclude(work__team__group=F("work__assignment__course__staff"))
    sentences = []
    for (work, number), count in Counter((each.work, each.part) for each in attempts).items():
        if (allowed := work.allowed_attempts) and not ((left := allowed - _used(work, number)) and only_last):
            sentences.append(
                f"Uses {count} of your team's {allowed} attempt{pluralize(allowed)} at part {number} of "
                f"{work.assignment}, and leaves {left or 'none'}."
            )
    return sentences


def _require_own_phase(run: Run, part: Part) -> None:
    if run.procedure != OWN_PHASE.name or len(run.phases) != 1:
        raise InputError(
            f"“{part.title}” is done with one phase of your own. Upload it on the assignment's page."
        )
    if was_solved_here(run.phases[0]):
        raise InputError(f"One of the lab's methods made this phase. “{part.title}” needs one of your own.")


def _require_method(run: Run, part: Part) -> None:
    if run.phases or run.method not in part.methods:
        raise InputError(f"“{part.title}” is done with the method {' or '.join(part.methods)}.")
    if (options := run.options).procedure:
        raise InputError(f"“{part.title}” does not allow “{run.title}”. Run it from the assignment's page.")
    if options.feedback > part.feedback:
        most = f"at most {part.feedback}" if part.feedback else "no"
        raise InputError(f"“{part.title}” allows {most} rounds of camera feedback.")
    if part.scans and (options.scan is None or options.scan.get("spot", 1) != 1):
        raise InputError(
            f"“{part.title}” needs a z scan of the first spot. Run it from the assignment's page."
        )


def _require_design(run: Run, part: Part) -> None:
    assert run.target is not None
    if part.may_change == "nothing" and run.target.planes != part.starter.planes:
        raise InputError(
            f"“{part.title}” must be run with its design unchanged. "
            "Run it from the assignment's page, which restores the design."
        )
    if part.may_change == "depths" and _flat(run.target) != _flat(part.starter):
        raise InputError(f"In “{part.title}” only the planes' depths may change. Undo your other changes.")


def _flat(target: Target) -> list[str]:
    return sorted(plane.model_dump_json(exclude={"z_um"}) for plane in target.planes)


def _predictions(work: Work, part: Part) -> dict[int, float]:
    given = {asked: number_in(work.answers.get(str(asked), "")) for asked in part.predictions}
    return {asked: value for asked, value in given.items() if value is not None}


def _counts(run: Run, work: Work) -> bool:
    return work.assignment.simulated_counts or not run.simulated


def record(runs: Sequence[Run]) -> None:
    """`check` has just given the runs their team, and its lock is still held."""
    if not runs[0].group_id or not (found := _part_design(runs[0])):
        return
    work, number, course = found.work, found.part, found.work.assignment.course
    predictions = _predictions(work, part_of(work.assignment, number))
    Attempt.objects.bulk_create(
        Attempt(work=work, part=number, run=run, predictions=predictions, counts=_counts(run, work))
        for run in runs
    )
    Share.objects.bulk_create(
        Share(run=run, group_id=group, right=Right.ANNOTATE, source=course.get_absolute_url())
        for run in runs
        for group in {work.team.group_id, course.staff_id}
    )


def conclude(run: Run) -> None:
    """A failure costs no attempt. The team's own cancelling costs one once it has seen a frame."""
    if not run.group_id or not (attempt := Attempt.objects.filter(run=run)).exists():
        return
    if run.state == State.DONE:
        attempt.update(figures=measure(run))
    elif run.state == State.FAILED or not Frame.objects.filter(round__run=run).exists():
        give_back(run)


def give_back(run: Run) -> None:
    Attempt.objects.filter(run=run).update(counts=False)
