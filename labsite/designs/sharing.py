"""Sharing a design with named people."""

from hologen.errors import InputError
from labsite.accounts.models import User
from labsite.designs.models import Design


def share(design: Design, email: str, may_edit: bool) -> None:
    person = User.objects.filter(email=email.strip().lower(), is_active=True).first()
    if person is None:
        raise InputError(f"Nobody in this lab has the address {email}. An operator can add them.")
    if person == design.owner:
        raise InputError("This design is your own already.")
    design.shares.update_or_create(person=person, defaults={"may_edit": may_edit})
