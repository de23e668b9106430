from allauth.mfa.recovery_codes.internal.auth import RecoveryCodes

from labsite.accounts.models import Token, User
from tests.support.apps.accounts import with_password, with_two_factor
from tests.support.walk import ANYONE, NOBODY, OPERATOR, OWNER, SIGNED_IN, TEAM, Route


def furnish(world):
    RecoveryCodes.activate(with_two_factor(with_password(world.teammate)))
    world.token = Token.objects.create(user=world.owner, name="Notebook", digest="of nothing")
    world.applicant = User.objects.create(
        email="applicant@example.org", is_active=False, awaits_approval=True
    )


INVITATION = {"email": "new@example.org", "role": "operator"}
ROUTES = {
    "GET /sign-in": ANYONE,
    "GET /sign-in/link_unknown": ANYONE,
    "POST /sign-out": ANYONE,
    "GET /sign-up": ANYONE,
    "GET /sign-up/waiting": ANYONE,
    "GET /sign-up/confirm": ANYONE,
    "GET /sign-up/confirm/unknown": ANYONE,
    "GET /password": ANYONE,
    "GET /password/asked": ANYONE,
    "GET /password/1-unknown": ANYONE,
    "GET /oidc/cancelled": ANYONE,
    # This lab has no campus sign-in, and only the teammate has a password and a second factor.
    "GET /oidc/campus": NOBODY,
    "GET /oidc/campus/callback": NOBODY,
    "GET /account/confirm": TEAM - OWNER,
    "GET /account/two-factor/reauthenticate/": TEAM - OWNER,
    "GET /account/two-factor/totp/deactivate/": TEAM - OWNER,
    "GET /account/two-factor/recovery-codes/": TEAM - OWNER,
    "GET /account/two-factor/recovery-codes/download/": TEAM - OWNER,
    "GET /account/two-factor/recovery-codes/generate/": SIGNED_IN,
    "GET /account/two-factor/authenticate/": ANYONE,
    "GET /account/two-factor/totp/activate/": SIGNED_IN,
    "GET /account/two-factor/": SIGNED_IN,
    "GET /account/password": SIGNED_IN,
    "GET /account/password/first": SIGNED_IN,
    "GET /account": SIGNED_IN,
    "GET /notices": SIGNED_IN,
    "GET /groups": SIGNED_IN,
    "GET /groups/{group.pk}": TEAM | OPERATOR,
    "GET /people": OPERATOR,
    "GET /people/{owner.pk}": OPERATOR,
    "GET /people/audit": OPERATOR,
    "GET /api/v1/me": SIGNED_IN,
    "PATCH /api/v1/me": Route(SIGNED_IN, json={"name": "Ada"}),
    "GET /api/v1/me/tokens": SIGNED_IN,
    # The walk calls the API with tokens, and only a page may make one.
    "POST /api/v1/me/tokens": Route(NOBODY, json={"name": "Script"}),
    "DELETE /api/v1/me/tokens/{token.pk}": OWNER,
    "GET /api/v1/me/notices": SIGNED_IN,
    "POST /api/v1/me/notices/read": SIGNED_IN,
    "GET /api/v1/people": OPERATOR,
    "POST /api/v1/people": Route(OPERATOR, json=INVITATION),
    "GET /api/v1/people/{owner.pk}": OPERATOR,
    "PATCH /api/v1/people/{owner.pk}": Route(OPERATOR, json={"qualified_until": "2099-01-01"}),
    "DELETE /api/v1/people/{applicant.pk}": OPERATOR,
    "POST /api/v1/people/{owner.pk}/password-link": OPERATOR,
    "DELETE /api/v1/people/{owner.pk}/two-factor": OPERATOR,
    "POST /api/v1/people/{applicant.pk}/anonymise": OPERATOR,
    "GET /api/v1/groups": SIGNED_IN,
    "POST /api/v1/groups": Route(OPERATOR, json={"name": "Vortices"}),
    "PUT /api/v1/groups/{group.pk}": Route(OPERATOR, json={"name": "Vortices"}),
    "PATCH /api/v1/groups/{group.pk}": Route(OPERATOR, json={"name": "Vortices"}),
    "DELETE /api/v1/groups/{group.pk}": OPERATOR,
    "GET /api/v1/groups/{group.pk}/members": TEAM | OPERATOR,
    "POST /api/v1/groups/{group.pk}/members": Route(OPERATOR, json={"email": "outsider@example.org"}),
    "DELETE /api/v1/groups/{group.pk}/members/{teammate.pk}": OPERATOR,
    "GET /api/v1/audit": OPERATOR,
}
