"""Every block of code in the manual. tests/support/manual/reader.py says what becomes of each kind."""

from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import pytest

from tests.support.manual.blocks import PAGES, blocks_of
from tests.support.manual.reader import Reader

pytest.register_assert_rewrite("tests.manual.examples")
WITH_EXAMPLES = [name for name, page in PAGES.items() if blocks_of(page)]


@pytest.fixture
def follow(request, tmp_path, monkeypatch):
    (folder := tmp_path / "reader").mkdir()
    monkeypatch.chdir(folder)

    def follow(page, prepare=None, check=None):
        reader = Reader(page, folder, request.getfixturevalue)
        for step in filter(None, (prepare, Reader.follow, check)):
            step(reader)

    return follow


@pytest.mark.slow
@pytest.mark.parametrize("name", WITH_EXAMPLES)
def test_a_reader_can_follow_the_page(follow, name):
    module = f"tests.manual.examples.{name}"  # A page that takes nothing for granted has none.
    steps = vars(import_module(module)) if find_spec(module) else {}
    follow(PAGES[name], steps.get("prepare"), steps.get("check"))


def test_each_module_of_examples_belongs_to_a_page_with_blocks():
    assert {file.stem for file in Path(__file__).with_name("examples").glob("*.py")} <= set(WITH_EXAMPLES)


@pytest.mark.parametrize(
    ("block", "complaint"),
    [
        ("\nls", "Nothing covers"),
        ("text\nSome words", "Nothing covers"),
        ("python\nprint(3)\n```\n```text output\n4", "The page shows"),
        ("sh\nls nothing", "ended with status"),
        ("sh\nrm nothing", "do not run"),
        ("sh\nexport HOLOLAB_COLOUR=red", "Nothing reads"),
        ("sh\ndocker compose exec web hololab adduser --colour red a@b.org", "unrecognized arguments"),
        ("python\naddress = 'https://example.invalid/'", "not the test's"),
        ('json\n{"version": 1, "planes": [{"depth": 0}]}', "z_um"),
        ("toml\n[stage]\ndriver = 3", "driver"),
    ],
)
def test_a_wrong_example_is_noticed(follow, tmp_path, block, complaint):
    (page := tmp_path / "page.md").write_text(f"```{block}\n```\n")
    with pytest.raises(Exception, match=complaint):
        follow(page)


@pytest.mark.usefixtures("lab")
def test_a_call_that_the_lab_refuses_is_noticed(follow, tmp_path):
    (page := tmp_path / "page.md").write_text("```sh\nlab nothing\n```\n")
    with pytest.raises(AssertionError, match="no such call"):
        follow(page, Reader.sign_in)
