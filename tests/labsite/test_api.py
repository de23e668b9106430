"""The API as a whole. HOLOLAB_FUZZ_EXAMPLES=100 looks further than CI has time for."""

import os
import socket
from collections import defaultdict
from urllib.parse import urlsplit

import pytest
import requests
import schemathesis
from django.db import transaction
from django.test import Client
from django.urls import resolve
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from ninja.openapi.schema import OpenAPISchema

from labsite.accounts.auth.tokens import issue_token
from labsite.api import api
from tests.support.people import signed_in
from tests.support.walk import SIGNED_IN, furnished_world, rows

SEEDED = settings(
    max_examples=int(os.environ.get("HOLOLAB_FUZZ_EXAMPLES", 4)),
    derandomize=True,
    database=None,
    deadline=None,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)
# It waits for a worker, and none runs here. `drafts/check` takes the same body.
UNANSWERED = "POST /api/v1/drafts/previews/{editor}"


@pytest.fixture
def description(client, db):
    return client.get("/api/v1/openapi.json").json()


@pytest.fixture
def offline(monkeypatch):
    """No made-up address is ever looked up or dialled."""

    def refuse(*arguments, **options):
        raise OSError("This test has no network")

    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    monkeypatch.setattr(socket.socket, "connect", refuse)


def real_calls(world):
    """For each call, whom it lets in and the ids that it takes, so that a case gets past the first 404."""
    for method, path, route in rows(world):
        if path.startswith("/api/v1/") and (admitted := route.admits & SIGNED_IN):
            match, body = (
                resolve(urlsplit(path).path),
                route.json(world) if callable(route.json) else route.json,
            )
            ids = {
                name: value
                for name, value in (body or {}).items()
                if name in ("design", "rig", "runs", "run")
            }
            template = "/" + match.route.replace("<int:", "<").replace("<slug:", "<")
            label = f"{method} {template.replace('<', '{').replace('>', '}')}"
            yield label, ("owner" if "owner" in admitted else min(admitted), match.kwargs, ids)


def send(case, token):
    parts = case.as_transport_kwargs("http://testserver")
    try:
        request = requests.Request(**parts).prepare()
    except (ValueError, TypeError):
        return None  # No client could send it.
    with transaction.atomic():
        response = Client(raise_request_exception=False).generic(
            request.method,
            request.path_url,
            request.body or b"",
            request.headers.get("Content-Type", ""),
            headers={"Authorization": f"Bearer {token}"},
        )
        transaction.set_rollback(True)
    return response


@pytest.mark.slow
def test_schemathesis_finds_no_server_error(hand_rig, description, offline):
    world, faults, succeeded = furnished_world(hand_rig), {}, set()
    calls = dict(real_calls(world))
    tokens = {name: issue_token(getattr(world, name), "Fuzz") for name in SIGNED_IN}

    def try_out(operation, name, real_path, real_ids):

        @SEEDED
        @given(st.data(), st.sampled_from(schemathesis.GenerationMode), st.integers(0, 3))
        def one_case(data, mode, made_up):
            case = data.draw(operation.as_strategy(mode))
            if made_up < 3:
                case.path_parameters = real_path
            if made_up < 2 and isinstance(case.body, dict):
                case.body |= real_ids
            if (response := send(case, tokens[name])) is None:
                return
            if response.status_code < 300:
                succeeded.add(operation.label)
            if response.status_code >= 500:
                faults[operation.label] = (response.exc_info[1], case.path_parameters, case.query, case.body)

        one_case()

    for found in schemathesis.openapi.from_dict(description).get_all_operations():
        if (operation := found.ok()).label != UNANSWERED:
            try_out(operation, *calls.get(operation.label, ("owner", {}, {})))
    assert not faults, "\n".join(f"{label}: {fault!r:.600}" for label, fault in faults.items())
    assert len(succeeded) > len(calls) / 3, "Most cases are refused before they reach the code of their call"


def test_each_call_has_a_name_of_its_own_and_each_paged_list_has_bounds(description, member):
    operations = [operation for path in description["paths"].values() for operation in path.values()]
    assert len({operation["operationId"] for operation in operations}) == len(operations)
    for query in ("limit=1001", "limit=0", f"offset={10**23}"):
        assert signed_in(member).get(f"/api/v1/designs?{query}").status_code == 422


def test_runs_are_compared_and_a_sweep_is_cancelled_as_on_the_pages(hand_rig, member):
    first, client = hand_rig.finish(hand_rig.submit(member)), signed_in(member)
    body = {"design": first.design_version.design_id, "rig": first.rig_id, "methods": ["gs"], "seeds": [1, 2]}
    sweep = client.post("/api/v1/sweeps", body, content_type="application/json").json()
    runs = client.post(f"/api/v1/sweeps/{sweep['id']}/cancel").json()["runs"]
    assert [run["state"] for run in runs] == ["cancelled"] * 2
    compared = client.get(f"/api/v1/comparison?run={runs[1]['id']}&run={first.pk}").json()
    assert compared["differences"]["Method"] == ["wgs, seed 0", "gs, seed 2"]
    assert compared["runs"][0]["figures"]["measured"]["spread"] == first.report["measured"]["spread"]


def test_no_two_schemas_of_the_description_have_one_name(monkeypatch):
    """Ninja would keep the last, and describe one call with the fields of another."""
    fields = defaultdict(set)

    def note(self, definitions):
        for name, schema in definitions.items():
            fields[name].add(frozenset(schema.get("properties") or schema.get("enum", ())))

    monkeypatch.setattr(OpenAPISchema, "add_schema_definitions", note)
    OpenAPISchema(api, "/api/v1/")
    assert len(fields) > 50
    assert [name for name, kinds in fields.items() if len(kinds) > 1] == []
