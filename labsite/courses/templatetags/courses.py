from collections.abc import Sequence
from typing import Any
from urllib.parse import urlsplit

from django import template
from django.conf import settings
from django.utils.html import format_html
from django.utils.safestring import mark_safe

from hologen.analysis.figures import FIGURES
from hologen.analysis.window import window_of
from hologen.target import Plane
from labsite.accounts.models import User
from labsite.courses.marks.gradebook import Entry, Status
from labsite.courses.markup import to_html
from labsite.courses.models import Attempt
from labsite.courses.work.board import Picture
from labsite.courses.work.progress import tried
from labsite.designs.run_options import METHOD_WORDS
from labsite.reports.printable import scale_bar
from labsite.runs.models import Run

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
def placed(frames: Sequence[Picture] | None) -> list[tuple[Picture, Plane, dict[str, float]]]:
    """Each picture of one run, with its plane and what it shows. In lengths with no unit, it is 100 wide."""
    if not frames:
        return []
    run = Run.objects.select_related("design_version").defer("report", "result").get(pk=frames[0].run_id)
    if (target := run.target) is None:
        return []
    window = window_of(target, run.optics)
    view = {
        "x_um": round(window.left_um + window.width_um / 2),
        "y_um": round(window.top_um + window.height_um / 2),
        "width_um": round(window.width_um),
        "height": 100 * window.height_um / window.width_um,
        **scale_bar(window),
    }
    return [(frame, target.planes[frame.plane or 0], view) for frame in frames]


@register.simple_tag
def links_are_local() -> bool:
    return urlsplit(settings.SITE_URL).hostname in settings.LOOPBACK


@register.inclusion_tag("courses/on_run_page.html")
def coursework(run: Run, user: User) -> dict[str, Any]:
    """On the page of a run that is an attempt: its criteria, and the way back to its assignment."""
    attempts = Attempt.objects.filter(run=run, work__assignment__course__enrolments__user=user)
    attempt = attempts.select_related("work__assignment", "run").first()
    if attempt is None or attempt.part > len((assignment := attempt.work.assignment).spec.parts):
        return {}
    return {"assignment": assignment, "tried": tried(attempt, assignment.spec.parts[attempt.part - 1])}
