import re
from importlib import import_module

import pytest

from tests.support.lab import ROOT

# The start of a row, and the constants that it gives in that order: "module NAME", then a format or "MB".
ROWS = {
    "Spots": ["hologen.target MAX_SPOTS", "labsite.designs.previews MAX_SPOTS"],
    "Planes": ["hologen.target MAX_PLANES", "hologen.procedures.bench.reach MAX_PLANES"],
    "Discs": ["hologen.target MAX_DISCS", "hologen.propagation.discs MOST_POINTS"],
    "Key frames": ["hologen.target MAX_KEY_FRAMES", "hologen.target MAX_SPOTS"],
    "Pictures, shapes": [
        f"hologen.target MAX_{name}" for name in ("AREAS", "PICTURE_SIDE", "PICTURE_PIXELS")
    ],
    "Points that they": ["hologen.solvers.light.windows MAX_POINTS"],
    "Holograms shown": ["hologen.hologram MAX_FRAMES"],
    "A scene": ["hologen.files.rgbd MAX_SCENE_PLANES"],
    "Power": ["hologen.target MIN_POWER g", "hologen.target MAX_POWER g", "hologen.target MAX_POWER_RATIO g"],
    "Position": ["hologen.quantities MAX_CHARGE", "hologen.target MAX_NAME_LENGTH"],
    "SLM": ["hologen.optics MAX_SLM_SIDE", "hardware.messages MAX_SENSOR_SIDE"],
    "A moving": ["hologen.solvers.paths MOST_SPOTS", "hologen.solvers.sequences MOST_FRAMES"],
    "A file": ["hologen.files.disk MAX_FILE_BYTES MB"],
    "A table": [f"hologen.files.tables.reader MAX_{name}" for name in ("ROWS", "ROW_LENGTH", "TITLE_ROWS")],
    "A `.mat`": ["hologen.files.isolated TIME_LIMIT_S", "hologen.files.isolated MEMORY_BYTES MB"],
    "An HDF5": ["hologen.files.hdf5.reader MAX_ENTRIES", "hologen.files.images MAX_UNPACKED_BYTES MB"],
    "A workbook": [
        f"hologen.files.tables.workbooks MAX_{name}" for name in ("SHEETS", "CELLS", "UNPACKED_BYTES MB")
    ],
    "Pictures in a file": [
        "hologen.files.images MAX_UNPACKED_BYTES MB",
        "hologen.files.stacks MAX_SIDE_TO_SHRINK",
    ],
    "A backdrop": [
        "labsite.designs.backdrops SHOWN_SIDE",
        "labsite.designs.backdrops MAX_JPEG_CHARACTERS MB",
    ],
    "A mask": ["hologen.files.masks MAX_MASK_PIXELS"],
    "A look-up table": ["hologen.files.lookup_tables MAX_TABLE_BYTES"],
    "JSON": ["hologen.errors MAX_JSON_VALUES", "hologen.errors MAX_JSON_OBJECTS"],
    "Network weights": [
        "labsite.weights.versions MOST_VERSIONS",
        "labsite.weights.versions LARGEST_FILE MB",
        "labsite.weights.models LONGEST_NAME",
    ],
    "A training": [
        "labsite.weights.ordering MOST_STEPS",
        "labsite.weights.working LONGEST_TRAINING_S",
        "labsite.weights.ordering MOST_UNFINISHED",
    ],
    "A rig's name": ["labsite.rigs.models LONGEST_NAME"],
    "A rig file": ["hardware.rigfile MAX_RIG_FILE_BYTES"],
    "A roster": ["labsite.courses.people.rosters MAX_BYTES MB", "labsite.courses.people.rosters MAX_ROWS"],
    "A learning platform's roster": ["labsite.courses.lti.tool MOST_PAGES"],
    "An `.eln`": ["labsite.settings LARGEST_IMPORT_BYTES MB", "labsite.archive.eln.records MOST_RUNS"],
    "Files inside": [
        f"labsite.archive.eln.unpacking {name}"
        for name in ("MOST_ENTRIES", "LARGEST_ENTRY MB", "LARGEST_JSON MB", "LARGEST_INDEX MB")
    ],
    "An unpacked": ["labsite.archive.eln.unpacking EXPANSION"],
    "A request's": ["labsite.settings DATA_UPLOAD_MAX_MEMORY_SIZE MB"],
    "Requests": ["labsite.settings REQUESTS_PER_MINUTE"],
    "A socket's": [
        "labsite.core.sockets MAX_MESSAGE_BYTES",
        "labsite.console.holder BRIEF_BYTES",
        "labsite.console.commands MAX_COMMAND_BYTES MB",
        "hardware.messages MAX_MESSAGE_BYTES MB",
    ],
    "Fragments": ["labsite.serving.server MAX_FRAGMENTS", "labsite.core.sockets MESSAGES_PER_S"],
    "Open sockets": ["labsite.runs.live.consumer MOST_OPEN", "labsite.console.holder MOST_OPEN"],
    "Messages": ["labsite.core.sockets MESSAGES_PER_S"],
    "A watcher's": ["labsite.runs.live.subscriptions MAX_BACKLOG"],
    "A console's": ["labsite.console.socket COMMANDS_PER_S"],
    "A rig's commands": ["hardware.control.worker MAX_WAITING", "hardware.messages MAX_CAPTURES"],
    "Unfinished": ["labsite.runs.lifecycle.submit MAX_UNFINISHED"],
    "Solving": [
        "labsite.runs.lifecycle.steps LONGEST_SOLVE_S",
        "labsite.designs.previews SOLVE_BUDGET_S g",
        "labsite.designs.previews TWIN_BUDGET_S",
    ],
    "Your own phases": [
        "labsite.runs.phases.uploads MOST_PHASES",
        "hologen.procedures.own_phase MOST_FRAMES",
        "hologen.procedures.own_phase MOST_DEPTHS",
        "labsite.runs.lifecycle.submit LONGEST_METHOD",
    ],
    "A sequence or": [
        f"hardware.messages MAX_{name}" for name in ("SEQUENCE_FRAMES", "SEQUENCE_BYTES MB", "CAPTURES")
    ],
    "A held": ["labsite.console.script_socket MOST_UNDER_WAY", "labsite.console.holder BRIEF_BYTES"],
    "A hold": [
        f"labsite.console.recording {name}" for name in ("MOST_CAPTURES", "MOST_ROUNDS", "CAPTURES_PER_ROUND")
    ],
    "A parameter scan": [
        f"hologen.procedures.parameter_scan.request {name}"
        for name in ("MOST_STEPS", "LAST_TERM", "LARGEST_RAD", "MOST_DESIGNS", "MOST_DESIGN_BYTES MB")
    ],
    "A sweep": ["labsite.reports.comparisons.sweeps MOST_RUNS"],
    "A run's notes": ["labsite.reports.notes MOST_NOTES"],
    "Sharing": ["labsite.archive.grants MOST_SHARES", "labsite.archive.grants MOST_LINKS"],
    "Collections": ["labsite.archive.models MOST_COLLECTIONS", "labsite.archive.collecting MOST_RUNS"],
    "The authors": ["labsite.archive.terms MOST_CREATORS"],
    "A search": ["labsite.archive.api MOST_ROWS", "labsite.archive.schemas MOST_SELECTED"],
    "A booking": [
        "labsite.bookings.changes.guests MOST_GUESTS",
        "labsite.bookings.changes.making LONGEST_TITLE",
    ],
    "Bookings": [
        f"labsite.bookings.{name}"
        for name in (
            "rules.recurrence MOST_REPEATS",
            "changes.making MOST_HELD",
            "changes.wait_list MOST_WISHES",
        )
    ],
    "Courses": [
        f"labsite.courses.{name}"
        for name in ("courses MOST_COURSES", "people.rosters MAX_STUDENTS", "assignments MOST_ASSIGNMENTS")
    ],
    "An assignment": ["labsite.courses.spec MOST_QUESTIONS"],
    "Markdown": ["labsite.courses.formulas LONGEST_FORMULA", "labsite.courses.markup MOST_CELLS"],
    "API tokens": ["labsite.accounts.auth.tokens MOST_TOKENS"],
}


def written(module, name, form=","):
    value = getattr(import_module(module), name)
    return f"{value >> 20:,} MB" if form == "MB" else format(value, form)


@pytest.mark.parametrize("start", ROWS)
def test_the_page_gives_the_figures_that_the_code_has(start):
    lines = (ROOT / "docs" / "limits.md").read_text("utf-8").splitlines()
    (row,) = [line for line in lines if line.startswith(f"| {start}")]
    figures = [re.escape(written(*constant.split())) for constant in ROWS[start]]
    assert re.search(".*".join(rf"(?<![\d,]){figure}(?!,?\d)" for figure in figures), row)
