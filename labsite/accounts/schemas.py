"""What the API says about people, groups and the audit log, and what it accepts."""

from datetime import date, datetime
from typing import Annotated

from ninja import Schema
from pydantic import Field, StringConstraints

from labsite.accounts.mentions import worded
from labsite.accounts.models import AuditEntry, Notice
from labsite.accounts.roles import Role
from labsite.core.edits import Edit

UNBROKEN = r"^[^\x00-\x1f]*$"
Line = Annotated[str, StringConstraints(strip_whitespace=True, max_length=150, pattern=UNBROKEN)]
Address = Annotated[str, StringConstraints(max_length=254, pattern=UNBROKEN)]


class Member(Schema):
    id: int
    email: str
    name: str


class PersonOut(Member):
    role: Role
    active: bool = Field(validation_alias="is_active")
    awaits_approval: bool
    anonymised: bool
    qualified_until: date | None


class Renaming(Edit):
    name: Line | None = None


class Invitation(Schema):
    email: Address
    name: Line = ""
    role: Role = Role.MEMBER


class Invited(PersonOut):
    link: str | None = Field(None, description="For you to pass on, if the lab sends no mail")


class PersonChange(Edit):
    """What is left out stays as it is."""

    name: Line | None = None
    role: Role | None = None
    active: bool | None = Field(None, description="True approves a sign-up, false removes all access")
    qualified_until: date | None = Field(
        None, title="Laser training", description="The last day of laser training; null withdraws it"
    )


class GroupIn(Schema):
    name: Line = Field(min_length=1)
    shares_work: bool = False


class GroupChange(Edit):
    name: Line | None = Field(None, min_length=1)
    shares_work: bool | None = None


class GroupOut(Schema):
    id: int
    name: str
    kind: str
    shares_work: bool


class Addressee(Schema):
    email: Address


class TokenIn(Schema):
    name: Line = Field(min_length=1, max_length=100)


class TokenOut(Schema):
    id: int
    name: str
    created_at: datetime


class NoticeOut(Schema):
    id: int
    at: datetime
    subject: str
    body: str
    url: str
    read: bool

    @staticmethod
    def resolve_subject(notice: Notice) -> str:
        return worded(notice, "subject")

    @staticmethod
    def resolve_body(notice: Notice) -> str:
        return worded(notice, "body")


class AuditOut(Schema):
    id: int
    at: datetime
    actor: Member | None
    action: str
    kind: str
    subject_id: str
    subject: str
    detail: str

    @staticmethod
    def resolve_detail(entry: AuditEntry) -> str:
        return worded(entry, "detail")
