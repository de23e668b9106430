"""What the archive's calls take and give."""

from datetime import datetime
from typing import Annotated, Literal

from ninja import Field, Schema
from pydantic import StringConstraints

from labsite.archive.models import LONGEST_TAG, MOST_COLLECTIONS, MOST_TAGS, Collection
from labsite.core.edits import Edit

MOST_SELECTED = 5000
# PostgreSQL can neither store nor compare one.
NO_NUL = r"^[^\x00]*$"
Id = Annotated[int, Field(ge=1, lt=2**53)]
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200, pattern=NO_NUL)]
Text = Annotated[str, Field(max_length=10_000, pattern=NO_NUL)]
# `tagging` holds them to their limits, so that a refusal can name the tag.
TagNames = Annotated[
    list[Annotated[str, Field(pattern=NO_NUL)]],
    Field(
        max_length=1000,
        description=f"A run may have at most {MOST_TAGS}, of {LONGEST_TAG} characters and no comma",
    ),
]


class Found(Schema):
    id: int = Field(alias="pk")
    name: str
    owner: str = Field(alias="author")
    rig: str
    created_at: datetime
    state: str
    method: str
    simulated: bool
    imported: bool
    sealed: bool
    tags: list[str]
    figures: dict[str, float | None] = Field(description="As measured; efficiency as predicted")
    stored_bytes: int


class Tags(Schema):
    tags: TagNames = []


class TagEdit(Tags):
    was: dict[Literal["tags"], Annotated[list[str], Field(max_length=1000)]] = {}


class RunIds(Schema):
    runs: list[Id] = Field(min_length=1, max_length=MOST_SELECTED)


class Matches(Schema):
    runs: list[int]


class TagsOfMany(RunIds):
    add: TagNames = []
    remove: TagNames = []


class Tagged(Schema):
    changed: int = Field(description="How many of the runs gained or lost a tag")


class CollectionIds(Schema):
    collections: list[Id] = Field(min_length=1, max_length=MOST_COLLECTIONS)


class Binned(Schema):
    runs: list[Id] = Field([], fail_fast=True)
    collections: list[Id] = Field([], max_length=MOST_COLLECTIONS)


class Restored(Schema):
    passed_over: int = Field(description="How many of them were not in your bin")


class Description(Schema):
    name: Name
    description: Text = ""


class NewCollection(Description):
    runs: list[Id] = Field([], max_length=MOST_SELECTED)


class DescriptionEdit(Edit):
    name: Name = ""
    description: Text = ""


class CollectionOut(Schema):
    id: int
    name: str
    description: str
    owner: str
    created_at: datetime
    sealed: bool

    @staticmethod
    def resolve_owner(collection: Collection) -> str:
        return str(collection.owner)

    @staticmethod
    def resolve_sealed(collection: Collection) -> bool:
        return hasattr(collection, "seal")
