"""What a visitor learns from a link: whose work it is, what is withheld, and whether the seal holds."""

import json

from django.test import Client

from labsite.archive.models import Seal
from labsite.runs.lifecycle import states
from tests.support.apps.archive import call, collected, link_to, recorded
from tests.support.files.archives import EXPORTS, exported, files_of, send, sha256
from tests.support.people import signed_in


def lines_of(manifest):
    return [(line[:64], line[66:]) for line in manifest.decode().splitlines()]


def test_a_link_to_an_imported_collection_cites_those_who_made_its_runs(hand_rig, member, outsider):
    member.name = "Ines Moreau"
    member.save()
    path = collected(member, hand_rig.finish(hand_rig.submit(member)))
    (pk,) = send(outsider, exported(member, f"{path}/export.eln")).json()["collections"]
    citation = call(outsider, f"POST collections/{pk}/links").json()["citation"]
    assert citation["text"].startswith("Ines Moreau (")
    assert "outsider" not in json.dumps(citation)
    call(outsider, f"POST collections/{pk}/runs", runs=[recorded(outsider).pk])
    citation = call(outsider, f"POST collections/{pk}/links").json()["citation"]
    assert "author = {{Anonymous} and {Ines Moreau}}" in citation["bibtex"]


def test_a_visitor_can_check_a_collections_seal_and_is_told_what_is_withheld(hand_rig, member, outsider):
    own, theirs = (hand_rig.finish(hand_rig.submit(user, seed=user.pk)) for user in (member, outsider))
    states.cancel(cancelled := hand_rig.submit(member))
    theirs.shares.create(person=member)
    their_seal = call(outsider, f"POST runs/{theirs.pk}/seal").json()["sha256"]
    path = collected(member, own, theirs, cancelled)
    cited = call(member, f"POST {path}/seal").json()["sha256"]
    base, visitor = link_to(member, path), Client()

    files = files_of(visitor.get(f"{base}/sealed.zip").getvalue())
    assert sha256(files["manifest.sha256"]) == sha256(visitor.get(f"{base}/manifest.sha256").content) == cited
    assert len(lines_of(files["manifest.sha256"])) == 3
    for seal, name in lines_of(files["manifest.sha256"]):
        assert sha256(files[name]) == sha256(visitor.get(f"{base}/{name}").content) == seal
        folder, run = name.replace(".sha256", "/"), Seal.objects.get(sha256=seal).run
        if seal == their_seal:
            said = f"1 run is withheld ({name})"
            assert not any(path.startswith(folder) for path in files)
            assert visitor.get(f"{base}/{run.pk}/record.json").status_code == 404
            continue
        for key, file in lines_of(files[name]):
            assert (
                sha256(files[folder + file])
                == sha256(visitor.get(f"{base}/{run.pk}/{file}").getvalue())
                == key
            )

    page = visitor.get(base).text
    assert said in page
    assert said in files["LEFT-OUT.txt"].decode()
    assert said in visitor.get(f"/api/v1{base}").json()["withheld"][0]
    assert f"{base}/{cancelled.pk}" in page
    assert "was cancelled, so it has no report" in visitor.get(f"{base}/{cancelled.pk}").text


def test_a_visitor_can_check_the_seal_of_one_run(member):
    (pk,) = send(member, (EXPORTS / "0.1.0.eln").read_bytes()).json()["runs"]
    files = files_of(Client().get(f"{link_to(member, f'runs/{pk}')}/sealed.zip").getvalue())
    manifest = files.pop("manifest.sha256")
    assert sha256(manifest) == Seal.objects.get().sha256
    assert {(sha256(data), name) for name, data in files.items()} == set(lines_of(manifest))


def test_an_unsealed_collections_link_counts_what_it_withholds_and_gives_no_record(member):
    done, failed = recorded(member), recorded(member, state="failed", report=None)
    base = link_to(member, collected(member, done, failed))
    assert "1 run is withheld: only runs that are done" in Client().get(base).text
    for name in ("sealed.zip", "runs/1.sha256", f"{done.pk}/record.json", f"{failed.pk}/target.json"):
        assert Client().get(f"{base}/{name}").status_code == 404


def test_sealing_never_drops_a_run_that_is_in_the_bin(member):
    kept, binned = recorded(member), recorded(member)
    path = collected(member, kept, binned)
    call(member, "POST bin/runs", runs=[binned.pk])
    assert f"Run {binned.pk} is in the bin" in call(member, f"POST {path}/seal").json()["detail"]
    assert f"Take run {binned.pk} out" in signed_in(member).get(f"/{path}").text
    call(member, f"POST bin/runs/{binned.pk}/restore")
    assert len(call(member, f"POST {path}/seal").json()["manifest"].splitlines()) == 2
