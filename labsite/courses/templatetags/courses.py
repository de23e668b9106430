from typing import Any

from django import template
from django.utils.html import format_html
from django.utils.safestring import mark_safe

from hologen.analysis.figures import FIGURES
from labsite.accounts.models import User
from labsite.courses.marks.gradebook import Entry, Status
from labsite.courses.markup import to_html
from labsite.courses.models import Attempt
from labsite.courses.work.progress import tried
from labsite.designs.run_options import METHOD_WORDS
from labsite.runs.models import Run, State

register = template.Library()
register.filter("markdown", to_html)


@register.filter
def points(value: float | None) -> str:
    return "" if value is None else f"{round(value, 2):g}".replace("-", "−")


@register.filter
def gradebook_cell(entry: Entry) -> str:
    """A page has over a thousand, which a template would be slow to draw."""
    if entry.submission is None:
        return (
            mark_safe('<span class="badge error">Missing</span>') if entry.status == Status.MISSING else "–"
        )
    if entry.status == Status.MARKED:
        link = format_html('<a href="/submissions/{}">{}</a>', entry.submission, points(entry.total))
    else:
        link = format_html('<a class="badge warning" href="/submissions/{}">To mark</a>', entry.submission)
    return format_html('{} <span class="badge">Late</span>', link) if entry.late else link


@register.filter
def method_words(method: str) -> str:
    return f"{method}: {METHOD_WORDS[method]}" if method in METHOD_WORDS else method


@register.filter
def measured(run: Run) -> list[tuple[str, str]]:
    figures = run.report["measured"] if run.report else {}
    return [(each.label, each.text(figures)) for each in FIGURES if figures.get(each.key) is not None]


@register.filter
def is_judged_by_criteria(run: Run) -> bool:
    return run.state == State.DONE and hasattr(run, "attempt")


@register.inclusion_tag("courses/on_run_page.html")
def coursework(run: Run, user: User) -> dict[str, Any]:
    """On the page of a run that is an attempt: its criteria, and the way back to its assignment."""
    attempts = Attempt.objects.filter(run=run, work__assignment__course__enrolments__user=user)
    attempt = attempts.select_related("work__assignment", "run").first()
    if attempt is None or attempt.part > len((assignment := attempt.work.assignment).spec.parts):
        return {}
    return {"assignment": assignment, "tried": tried(attempt, assignment.spec.parts[attempt.part - 1])}
