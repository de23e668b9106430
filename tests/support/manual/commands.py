"""Checks a command of the manual that cannot be run here, as far as the project has a say in it."""

import re
import runpy
import sys
from argparse import ArgumentParser
from functools import cache
from importlib.util import find_spec
from pathlib import PureWindowsPath
from unittest.mock import patch

import pytest
from django.core.management import get_commands, load_command_class

import hardware.cli
import hologen.cli
from labsite.celery import QUEUES
from tests.support.lab import ROOT

# What no page's test runs, by a pattern for the command's start.
EXCUSED = {
    r"\S*pip|py|python3? -m (venv|pip)|apt-get|micromamba|git clone|make (run|install)": "It installs",
    r"source|\. ": "It enters an environment that is not installed here",
    r"docker|systemctl|systemd-run|journalctl|useradd|runuser|install|sudo": "It needs root",
    r"make|npm|\.ci/run|python -m (pytest|tests\.\S+)": "It is these tests",
    r"python -m benchmarks\S*|hologen (benchmark|evaluate)": "It measures for minutes",
    r"hologen train|torchrun": "It trains for minutes or hours",
    r"(hololab|python manage\.py) (lab|serve|practice)|hololab-rig (run|align)|celery|jupyter": "It goes on",
}


class Parsed(BaseException):
    pass


def parse_only(main, *arguments):
    """Calls a command's `main`, and stops it as soon as it has read its options."""
    parse = ArgumentParser.parse_args

    def parse_and_stop(*arguments):
        parse(*arguments)
        raise Parsed

    with patch.object(ArgumentParser, "parse_args", parse_and_stop), pytest.raises(Parsed):
        main(*arguments)


def parse_module(name, options):
    assert find_spec(name), f"There is no module {name}"
    if options and name.startswith(("benchmarks", "tests")):
        with patch.object(sys, "argv", [name, *options]):
            parse_only(lambda: runpy.run_module(name, run_name="__main__"))


def parse_own(words):
    """The project's command may follow another, as in `docker compose exec web hololab adduser`."""
    for at, word in enumerate(words):
        match [PureWindowsPath(word).name, *words[at + 1 :]]:
            case ["useradd" | "runuser" | "git" | "pip" | "cd", *_]:
                return  # To these, hololab is the name of an account or a folder.
            case ["hologen", *options]:
                return parse_only(hologen.cli.main, options)
            case ["hololab-rig", *options]:
                return hardware.cli.parser().parse_args(options)
            case ["hololab" | "manage.py", name, *options]:
                command = load_command_class(get_commands()[name], name)
                return command.create_parser("hololab", name).parse_args(options)
            case ["python" | "python3", "-m", name, *options] if name != "hologen":
                return parse_module(name, options)
            case ["-Q", queues, *_]:
                assert set(queues.split(",")) <= set(QUEUES)
            case ["make", target, *_]:
                assert f"\n{target}:" in (ROOT / "Makefile").read_text("utf-8")


@cache
def known_variables():
    folders = ("labsite", "hardware", "hologen", "client")
    files = [
        *(file for folder in folders for file in ROOT.glob(f"{folder}/**/*.py")),
        ROOT / "tests/conftest.py",
    ]
    return {name for file in files for name in re.findall(r"HOLOLAB_\w+", file.read_text("utf-8"))}
