import gc
import os
import shutil
import tempfile

import django
import pytest
from django.conf import settings

# Settings are read after this file, so tests never touch a real lab's data folder or services.
DATA = os.environ["HOLOLAB_DATA"] = tempfile.mkdtemp(prefix="hololab-tests-")
os.environ["DJANGO_SETTINGS_MODULE"] = "labsite.settings"
SERVICES = ("URL", "STORAGE", "STORAGE_OPTIONS", "MAIL_URL", "OIDC_URL", "TIME_STAMP_URL")
for name in ("DATABASE_URL", "REDIS_URL", *(f"HOLOLAB_{service}" for service in SERVICES)):
    os.environ.pop(name, None)
django.setup()
# pytest-django would load the settings before this file in each parallel worker, and they would share DATA.
del os.environ["DJANGO_SETTINGS_MODULE"]
if str(settings.DATA) != os.path.realpath(DATA):
    pytest.exit("Unset DJANGO_SETTINGS_MODULE: the tests need a data folder of their own.", 2)
# Every test client would list all the static files first, which costs more than most tests. A test that
# fetches one in this process turns the finders on again.
settings.SERVESTATIC_USE_FINDERS = settings.SERVESTATIC_USE_STATIC_ROOT = False

pytest_plugins = [
    "tests.support.tiers",
    "tests.support.database",
    "tests.support.lab",
    "tests.support.people",
    "tests.support.rigs",
    "tests.support.bookings",
    "tests.support.browser",
]


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """Importing makes many objects that stay, and the garbage collector need never look at them."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.enable()


def pytest_sessionstart():
    from tests.support.manual.cache import share_manual

    share_manual(settings.DATA)


def pytest_unconfigure():
    shutil.rmtree(DATA)


def refuse_skip(report):
    if report.skipped and not hasattr(report, "wasxfail") and os.environ.get("HOLOLAB_NO_SKIPS") == "1":
        report.outcome = "failed"
        report.longrepr = f"HOLOLAB_NO_SKIPS=1 allows no skip. {report.longrepr[2]}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return refuse_skip((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return refuse_skip((yield))
