"""Who may do what with a run. Pages, the API and sockets all ask here."""

from django.core.exceptions import PermissionDenied
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.shortcuts import get_object_or_404

from labsite.accounts.directory.groups import Asker, is_recipient, nested, teammates
from labsite.accounts.models import Role, User
from labsite.runs.models import Right, Run, Share, Upload

REFUSALS: dict[str, str] = {
    Right.ANNOTATE: "You may only view this run. Ask its owner for the right to annotate it.",
    Right.MANAGE: "Only its owner, or someone whom they let manage it, can do that to a run.",
}


def shares_with(user: Asker, right: str) -> Q:
    """The shares, of runs or of collections, that give a person the right or a greater one."""
    return is_recipient(user) & Q(right__in=Right.values[Right.values.index(right) :])


def granted(user: Asker, right: str = Right.SEE) -> Q:
    """The rule itself, for any table that has a run's key and its owner. It knows nothing of the bin."""
    # SQLite tries these as they are written, so the cheap ones come first.
    own = Q(owner=user) | Q(owner__in=teammates(user)) if right == Right.SEE else Q(owner=user)
    return own | Q(pk__in=Share.objects.filter(shares_with(nested(user), right)).values("run"))


def _runs(user: Asker, right: str, is_operator: bool) -> QuerySet[Run]:
    """Calibrations belong to the rig, so all operators have every right to them."""
    calibrations = Q(operators_only=True) if is_operator else Q()
    return Run.objects.filter(granted(user, right) | calibrations, binned_at=None)


def visible_runs(user: User, right: str = Right.SEE) -> QuerySet[Run]:
    return _runs(user, right, user.is_operator)


def viewers(run_id: int) -> QuerySet[User]:
    """To ask about a run's many watchers at once."""
    anyone, operator = (_runs(OuterRef("pk"), Right.SEE, each).filter(pk=run_id) for each in (False, True))
    return User.objects.filter(Exists(anyone) | Q(Exists(operator), role=Role.OPERATOR))


def may(user: User, right: str, run: Run) -> bool:
    return visible_runs(user, right).filter(pk=run.pk).exists()


def require(user: User, right: str, run: Run) -> Run:
    if right != Right.SEE and not may(user, right, run):
        raise PermissionDenied(REFUSALS[right])
    return run


def get_run(user: User, run_id: int, right: str = Right.SEE) -> Run:
    """The run, or a 404 if the person may not see it, or a 403 if they lack the right."""
    return require(user, right, get_object_or_404(visible_runs(user), pk=run_id))


def get_upload(user: User, upload_id: int) -> Upload:
    return get_object_or_404(Upload.unexpired(), owner=user, pk=upload_id)


def get_cancellable(user: User, run_id: int) -> Run:
    """Operators answer for the rigs, so they may cancel even a run that they may not see."""
    return get_object_or_404(Run, pk=run_id) if user.is_operator else get_run(user, run_id, Right.MANAGE)
