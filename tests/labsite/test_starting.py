"""What keeps the commands and the web server quick to start and to answer."""

import os
import socket
import subprocess
import sys

from django.core.cache import cache, caches
from django.core.management import get_commands

from labsite.accounts.models import Notice
from labsite.management.commands.lab import listen
from tests.support.lab import ROOT

HELP = """
import sys
from django.apps import apps
from labsite.cli import main
for sys.argv[1:] in (["--help"], ["adduser", "--help"]):
    main()
assert not apps.ready and not {"celery", "numpy", "pydantic"} & set(sys.modules)
"""
SERVING = """
import sys
import labsite.asgi, labsite.urls
from labsite.celery import app
app.loader.import_default_modules()
print(*{"torch", "matplotlib"} & set(sys.modules))
"""


def printed_by(script, data):
    env = os.environ | {"HOLOLAB_DATA": str(data)}
    return subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, env=env, text=True)


def test_help_lists_the_labs_commands_without_loading_the_site_or_making_a_data_folder(tmp_path):
    text = printed_by(HELP, tmp_path / "data")
    own = [name for name, app in get_commands().items() if app.startswith("labsite")]
    assert "lab" in own
    assert [name for name in own if f"\n  {name} " not in text] == []
    assert "--token" in text
    assert not (tmp_path / "data").exists()


def test_a_web_process_and_the_scheduler_start_without_torch(tmp_path):
    assert printed_by(SERVING, tmp_path).split() == []


def test_the_embedded_lab_sends_an_answers_body_without_waiting_for_an_acknowledgement():
    with listen(0) as listener, socket.create_connection(listener.getsockname()), listener.accept()[0] as one:
        assert one.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)


def test_no_number_of_previews_makes_the_lab_forget_failed_sign_ins():
    cache.set("failures", 5)
    for number in range(1000):
        caches["previews"].set(f"preview:{number}", b"")
    assert cache.get("failures") == 5
    caches["previews"].clear()


def test_a_thousand_rows_are_stored_in_one_statement(member, django_assert_num_queries):
    with django_assert_num_queries(1):
        Notice.objects.bulk_create(Notice(user=member, subject="News") for _ in range(1000))
