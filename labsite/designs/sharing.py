"""Sharing a design with named people and groups."""

from hologen.errors import InputError
from labsite.accounts.access import person_with_address
from labsite.accounts.models import Group
from labsite.designs.models import Design, Share


def share(design: Design, email: str, may_edit: bool) -> Share:
    person = person_with_address(email)
    if person == design.owner:
        raise InputError("This design is your own already.")
    return design.shares.update_or_create(person=person, defaults={"may_edit": may_edit})[0]


def share_with_group(design: Design, group: Group, may_edit: bool) -> Share:
    return design.shares.update_or_create(group=group, defaults={"may_edit": may_edit})[0]
