import base64
import re
from datetime import UTC, datetime, timedelta

import pytest
from django.core.management import call_command
from django.test import Client

from labsite.archive.models import Seal, TimeStamp
from labsite.archive.seals import verifying
from labsite.archive.seals.sealing import seal_run
from labsite.archive.tasks import stamp_seals
from tests.support.apps.archive import call, collected, link_to, recorded
from tests.support.files.archives import exported, files_of, own_run, send
from tests.support.processes.authority import Authority
from tests.support.processes.ports import free_port


@pytest.fixture
def authority(tmp_path, settings, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with (authority := Authority(tmp_path)).serving() as settings.TIME_STAMP_URL:
        settings.TIME_STAMP_ROOTS = str(authority.roots)
        yield authority


def test_no_authority_is_asked_unless_the_operator_names_one(member, monkeypatch):
    monkeypatch.delattr("requests.post")
    seal_run(member, run := recorded(member))
    stamp_seals()
    assert call(member, f"GET runs/{run.pk}/seal").json()["time_stamp"] is None
    assert not list(verifying.problems())


def test_a_seal_gets_a_stamp_that_openssl_accepts_and_that_an_import_keeps(
    authority, member, outsider, operator, settings, capsys
):
    path = collected(member, own_run(member))
    before = call(member, f"POST {path}/seal").json()
    stamp_seals()
    after, link = call(member, f"GET {path}/seal").json(), link_to(member, path)
    assert after | {"time_stamp": None} == before
    assert "signed by CN=signer" in Client().get(link).text

    sealed = files_of(Client().get(f"{link}/sealed.zip").getvalue())
    assert sealed["manifest.tsr"] == base64.b64decode(after["time_stamp"]["reply"])
    for name in ("manifest.sha256", "manifest.tsr"):
        (authority.folder / name).write_bytes(sealed[name])
    for subject in ("-data manifest.sha256", f"-digest {before['sha256']}"):
        assert b"OK" in authority.openssl(f"ts -verify {subject} -in manifest.tsr -CAfile root.pem")
    said = re.search("Time stamp: (.*) GMT", authority.openssl("ts -reply -in manifest.tsr -text").decode())
    at = datetime.strptime(said[1], "%b %d %H:%M:%S %Y").replace(tzinfo=UTC)
    assert datetime.fromisoformat(after["time_stamp"]["at"]) == at

    archive = exported(member, f"{path}/export.eln")
    send(outsider, archive)
    here, there = (
        sorted(map(bytes, TimeStamp.objects.filter(seal__by=user).values_list("reply", flat=True)))
        for user in (member, outsider)
    )
    assert (len(there), there) == (2, here)
    call_command("verify")
    assert "time stamps: 4" in capsys.readouterr().out

    settings.TIME_STAMP_ROOTS = str(authority.certify("another", "root"))
    assert send(operator, archive).status_code == 200
    assert list(Seal.objects.filter(by=operator).values_list("time_stamp", flat=True)) == [None, None]


def test_verify_names_a_stamp_that_was_altered_moved_or_signed_by_a_stranger(authority, member, settings):
    first, second = (seal_run(member, recorded(member, seed=seed)) for seed in (1, 2))
    stamp_seals()
    stamp, other = (TimeStamp.objects.get(seal=seal) for seal in (first, second))
    day = f"{stamp.at:%Y%m%d}".encode()
    for change in (
        {"reply": other.reply},
        {
            "reply": stamp.reply.replace(
                day + f"{stamp.at:%H%M%S}Z".encode(), f"{stamp.at + timedelta(1):%Y%m%d%H%M%S}Z".encode()
            )
        },
        {"reply": stamp.reply[:-9]},
        {"at": stamp.at - timedelta(1)},
    ):
        TimeStamp.objects.filter(seal=first).update(**change)
        (problem,) = verifying.problems()
        assert re.match(f"Run {first.run_id} .*time stamp", problem)
        stamp.save()
    assert not list(verifying.problems())
    settings.TIME_STAMP_ROOTS = str(authority.certify("another", "root"))
    assert ["is not valid" in problem for problem in verifying.problems()] == [True, True]
    settings.TIME_STAMP_ROOTS = ""
    assert ["cannot be checked" in problem for problem in verifying.problems()] == [True]


def test_a_failing_authority_is_told_to_the_operators_and_asked_again(authority, member, operator, settings):
    seal, url = seal_run(member, recorded(member)), settings.TIME_STAMP_URL
    earlier = authority.sign(authority.openssl(f"ts -query -cert -sha256 -digest {seal.sha256}"))
    refusal = authority.sign(authority.openssl("ts -query -sha512", b"x"))
    for reply, cause in (
        (None, "answered 503"),
        (b"<html>Sign in</html>", "not a time stamp"),
        (earlier, "Nonce"),
        (refusal, "refused: Message digest algorithm is not supported"),
    ):
        authority.answer = lambda query, reply=reply: reply
        stamp_seals()
        stamp_seals()
        assert cause in operator.notices.get().body
        operator.notices.all().delete()
    settings.TIME_STAMP_URL = f"http://lab:secret@127.0.0.1:{free_port()}"
    stamp_seals()
    assert "gave no answer (ConnectionError)." in operator.notices.get().body
    assert not TimeStamp.objects.exists()

    authority.answer, settings.TIME_STAMP_URL = authority.sign, url
    stamp_seals()
    assert TimeStamp.objects.get().seal == seal
