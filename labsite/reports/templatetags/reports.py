from django import template

from hologen.analysis.figures import UNIFORMITY
from hologen.analysis.warnings import warnings_of
from labsite.reports.facts import method_of, name_of
from labsite.reports.notes import histories
from labsite.reports.verdict import is_attempt, verdict_of
from labsite.runs.models import Run, State

register = template.Library()
register.filter("run_name", name_of)
register.filter("run_method", method_of)
register.filter("verdict", verdict_of)
register.filter(is_attempt)
register.filter("note_histories", histories)


@register.filter
def rig_then(run: Run) -> str:
    return run.rig.name_at(run.pk)


@register.filter
def distance(um: float) -> str:
    if um == 0:  # Its neighbours may be in either unit.
        return "0"
    return (f"{um / 1000:.5g} mm" if abs(um) >= 1000 else f"{um:.4g} µm").replace("-", "−")


@register.filter
def tone(run: Run) -> str:
    """The stylesheet's class for a run's state."""
    if run.finished or run.prepared:
        return {State.DONE: "success", State.FAILED: "error"}.get(State(run.state), "")
    return "warning"


@register.filter
def warnings(run: Run) -> list[str]:
    return warnings_of(run.result, run.report)


@register.filter
def measured_uniformity(run: Run) -> str:
    return UNIFORMITY.text(run.report["measured"] if run.report else {})


@register.filter
def percent(share: float | None) -> str:
    return "–" if share is None else f"{share:.1%}"
