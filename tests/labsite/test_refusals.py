"""What the API says when it refuses."""

import json
from datetime import date, time
from typing import Annotated, Literal
from zoneinfo import ZoneInfo

import ninja.errors
import pytest
from django.test import Client, RequestFactory
from pydantic import AwareDatetime, BaseModel, Field, ValidationError, create_model

from hologen.errors import FieldError, checked
from labsite.api import refuse_request
from tests.support.people import signed_in


@pytest.mark.parametrize(
    ("kind", "value", "words"),
    [
        (Annotated[int, Field(le=30)], 31, "it must be at most 30."),
        (Annotated[float, Field(gt=0.5)], 0.5, "it must be more than 0.5."),
        (Annotated[int, Field(lt=2**32)], 2**32, "it must be less than 4,294,967,296."),
        (int, 1.5, "it must be a whole number."),
        (float, "one", "it must be a number."),
        (bool, "perhaps", "it must be true or false."),
        (Annotated[str, Field(min_length=1)], "", "it may not be empty."),
        (Annotated[tuple[int, ...], Field(min_length=1)], [], "it may not be empty."),
        (Annotated[list[int], Field(max_length=2)], [1, 2, 3], "it may have at most 2 entries."),
        (
            list[Annotated[str, Field(max_length=2)]],
            ["a", "abc"],
            "it, entry 2 may have at most 2 characters.",
        ),
        (list[int] | None, 5, "it must be a list."),
        (int | list[int], "x", "it must be a whole number."),
        (Literal["day", "week"], "year", "it must be 'day' or 'week'."),
        (date, "soon", "it must be a date, such as 2027-03-01."),
        (time, "noon", "it must be a time of day, such as 09:00."),
        (AwareDatetime, "2027-03-01T09:00", "it needs a time zone, as in 2027-03-01T09:00+01:00."),
        (ZoneInfo, "Mars/Olympus", "it must be a time zone, such as Europe/Berlin."),
        (create_model("Inner", x_um=(float, ...)), {}, "it, x_um is missing."),
    ],
)
def test_a_faulty_field_is_refused_in_a_sentence_that_says_what_would_work(kind, value, words):
    with pytest.raises(FieldError) as refusal:
        checked(create_model("Form", __base__=BaseModel, it=(kind, ...)), {"it": value})
    assert str(refusal.value) == words


def test_the_api_lists_the_fields_at_fault_so_that_a_page_can_name_them(member):
    answer = signed_in(member).post("/api/v1/runs", {"design": "mine"}, content_type="application/json")
    assert answer.status_code == 422
    fields = {field["subject"]: field for field in answer.json()["fields"]}
    assert fields["design"] == {
        "path": ["design"],
        "subject": "design",
        "message": "design must be a whole number.",
    }
    assert answer.json()["detail"] == " ".join(field["message"] for field in fields.values())


def test_a_list_whose_only_entry_is_faulty_is_not_also_called_empty():
    form = create_model("Form", parts=(Annotated[tuple[int, ...], Field(min_length=1)], ...))
    with pytest.raises(ValidationError) as refusal:
        form(parts=["one"])
    faults = [fault | {"loc": ("body", "form", *fault["loc"])} for fault in refusal.value.errors()]
    answer = refuse_request(RequestFactory().post("/"), ninja.errors.ValidationError(faults))
    assert json.loads(answer.content)["detail"] == "Part 1 must be a whole number."


def test_a_page_from_before_the_last_sign_in_is_told_to_reload(member):
    client = Client(enforce_csrf_checks=True)
    client.force_login(member)
    answer = client.post("/api/v1/collections", {"name": "Late"}, content_type="application/json")
    assert answer.status_code == 403
    assert answer.json()["detail"].endswith("before you last signed in. Reload it and try again.")
