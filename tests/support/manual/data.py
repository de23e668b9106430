"""The product's own readers, for the files that the manual shows."""

import configparser
import json
import shlex
import tomllib

from hardware.rigfile import SMALL, RigFile
from hologen.files import read_optics, read_target
from tests.support.manual.commands import parse_own


def read_toml(path):
    """A part of a rig file is read in the place of that part of the small bench's."""
    content, small = tomllib.loads(path.read_text("utf-8")), tomllib.loads(SMALL.read_text("utf-8"))
    if all(isinstance(value, dict) for value in content.values()):
        return RigFile.model_validate(
            content if "optics" in content and "slm" in content else small | content
        )
    return read_optics(path)


def read_json(path):
    assert "planes" in json.loads(path.read_bytes()), "Name this file's reader with reader.reads()"
    return read_target(path)


def read_unit(path):
    (unit := configparser.ConfigParser(interpolation=None)).read(path, "utf-8")
    return parse_own(shlex.split(unit["Service"]["ExecStart"]))


READERS = {"toml": read_toml, "json": read_json, "csv": read_target, "ini": read_unit}
