"""Handing in a team's work, and giving it back to them."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from datetime import datetime

from django.db import transaction
from django.utils import timezone

from hologen.errors import FieldError, InputError
from labsite.accounts import audit
from labsite.accounts.notifications import tell
from labsite.courses.models import Assignment, Enrolment, Submission
from labsite.courses.work.criteria import judge
from labsite.courses.work.progress import progress_of
from labsite.courses.work.submitters import submitters_of
from labsite.courses.work.working import locked_work, open_work, part_of
from labsite.runs.models import Right, Run, Share, State


@transaction.atomic
def hand_in(me: Enrolment, assignment: Assignment, run_ids: Sequence[int]) -> Submission:
    """At most one run for each part. A part without one earns nothing."""
    if me.is_staff:
        raise InputError("The staff can try an assignment, but only students can submit it.")
    work, chosen = open_work(me, assignment), {}
    # The lock keeps a run from going to the bin meanwhile.
    runs = Run.objects.select_for_update(no_key=True).filter(pk__in=run_ids, binned_at=None)
    attempts = {each.run_id: each for each in work.attempts.filter(run__in=[run.pk for run in runs])}
    for run_id in dict.fromkeys(run_ids):
        if not (attempt := attempts.get(run_id)) or not attempt.run:
            raise InputError(f"Run {run_id} is not one of your team's attempts at this assignment.")
        if attempt.run.state != State.DONE:
            raise InputError(f"Run {run_id} has not ended with a report, so it cannot be submitted.")
        if not attempt.still_counts:
            raise InputError(
                f"Run {run_id} was a rehearsal, made while simulated runs did not count. Run it again."
                if assignment.simulated_counts
                else f"Run {run_id} is simulated, and this assignment needs a physical rig."
            )
        if attempt.part in chosen:
            raise InputError(f"Two of the runs are of part {attempt.part}. Choose one.")
        part = part_of(assignment, attempt.part)
        chosen[attempt.part] = run_id, judge(part, attempt.figures or {}, attempt.predictions)
    if not chosen and not any(work.answers.values()):
        raise InputError("There is nothing to submit yet. Run a part, or answer a question.")
    points = sum(each.points for _, verdicts in chosen.values() for each in verdicts if each.passed)
    submission = Submission.objects.create(work=work, answers=work.answers, automatic_points=points)
    for number, (run_id, verdicts) in chosen.items():
        submission.runs.create(part=number, run_id=run_id, verdicts=[asdict(each) for each in verdicts])
    members = list(me.team.group.members.exclude(submissions__work__assignment=assignment))
    submission.members.add(*members)
    Share.objects.bulk_create(  # The team's share ends for someone who leaves it.
        Share(run_id=run_id, person=member, right=Right.SEE, source=me.course.get_absolute_url())
        for run_id, _ in chosen.values()
        for member in members
    )
    audit.record(me.user, "submitted", submission, f"For {assignment} in {me.course}")
    tell(set(members) - {me.user}, f"Your team submitted {assignment}", url=submission.get_absolute_url())
    submission.refresh_from_db(fields=["at"])
    return submission


def consequences_of(submission: Submission) -> Iterator[str]:
    """Of a submission that has just been made, for the student to agree to."""
    assignment = submission.work.assignment
    yield f"Submits {assignment} for {', '.join(submitters_of(submission))}. Nothing can change afterwards."
    chosen = {each.part: each.run_id for each in submission.runs.all()}
    for part in progress_of(assignment, [submission.work.team])[0].parts:
        tried = next((each for each in part.tries if each.run.pk == chosen.get(part.number)), None)
        if tried is None:
            yield f"Part {part.number} has no run, so it earns 0 of {part.part.points:g} points."
        elif part.best and part.best.points > tried.points:
            yield (
                f"Part {part.number} earns {tried.points:g} points with run {tried.run.pk}. "
                f"Run {part.best.run.pk} would earn {part.best.points:g}."
            )
        for each in part.tries:
            if not each.run.finished:
                yield f"Run {each.run.pk} of part {part.number} has not ended, and is left out."
    for number in range(1, len(assignment.spec.questions) + 1):
        if not submission.answers.get(str(number)):
            yield f"Question {number} has no answer."


def consequences_of_reopening(submission: Submission) -> Iterator[str]:
    names = ", ".join(submitters_of(submission))
    yield f"Discards the submission of {names}, with its {submission.total:g} points."
    if submission.comment:
        yield f"Deletes the comment of {submission.marked_by}."
    yield "The team keeps its attempts and answers, and has no mark until it submits again."


@transaction.atomic
def reopen(me: Enrolment, submission: Submission, until: datetime | None) -> None:
    """The submission and its mark go. The team has its designs, attempts and answers as they were."""
    assignment, team = submission.work.assignment, submission.work.team
    work = locked_work(assignment, team)
    if moved := me.course.enrolments.filter(user__submissions=submission).exclude(team=team).first():
        raise InputError(f"{moved} has left this team, and would lose their mark. Put them back in it first.")
    work.extended_to = until or work.extended_to
    if work.due_at and work.due_at <= timezone.now():
        raise FieldError("until", "must be in the future, or the team could not submit again")
    work.save()
    audit.record(me.user, "reopened", submission, f"For {assignment} in {me.course}")
    shares = Share.objects.filter(run__submitted__submission=submission, source=me.course.get_absolute_url())
    shares.exclude(person=None).delete()
    submission.runs.all().delete()
    submission.delete()
    subject, advice = f"{assignment} is open to you again", "Submit it again, or it gets no mark."
    tell(team.group.members.all(), subject, advice, assignment.get_absolute_url())
