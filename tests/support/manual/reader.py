"""Someone who follows a page of the manual from top to bottom, in an empty folder.

| Block | What the reader does |
|---|---|
| `python` | Runs it. A page's blocks share their names |
| `sh` | Runs each command, which must succeed |
| `console` | Runs each command after `$ `, and expects the lines below it |
| `text output` | Expects these lines from the block before. In expected lines, `…` stands for anything |
| `toml`, `json`, `csv`, `ini` | Loads it with the product's reader |
| `toml rig.toml`, `python solve.py` | Also saves it under that name |
| `text formula`, `text diagram` | Nothing, since it is no example |

Every page is followed. It may have a module in tests/manual/examples/, whose `prepare(reader)` gives the
reader what the page takes for granted, and whose `check(reader)` looks at the results.
"""

import io
import json
import re
import shutil
import warnings
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

from hololab_client import Lab
from tests.support.database import copy_empty_database
from tests.support.lab import FINAL, TARGET_FILE, wait_for
from tests.support.manual import commands
from tests.support.manual.blocks import blocks_of, first_block
from tests.support.manual.data import READERS
from tests.support.manual.shell import FUNCTION, HARMLESS, PROGRAMS, Shell, commands_in, steps_of

THE_LAB = r"http://127\.0\.0\.1:8000|https://lab\.example\.(?:org|edu)"
SYSTEM_FOLDER = r"(?<=[\s=])(?=/\w|~/)"


def assert_shows(printed, expected):
    """Each expected line is among those printed, in this order."""
    lines = iter(" ".join(line.split()) for line in printed.splitlines())
    for line in filter(None, (" ".join(line.split()) for line in expected.splitlines())):
        pattern = ".*".join(map(re.escape, line.split("…")))
        found = line == "…" or any(re.fullmatch(pattern, real) for real in lines)
        assert found, f"The page shows\n{line}\nbut what was printed is\n{printed}"


class Reader:
    def __init__(self, page, folder, fixture):
        self.page, self.folder, self.fixture = page, folder, fixture
        self.names = {"__name__": "__main__"}  # Those of the Python blocks
        self.printed = ""  # By the last block that ran
        self.person, self.shell = None, Shell(folder)
        self._excuses, self._changes, self._readers, self._hooks, self._ids = {}, {}, {}, {}, {}
        self._used = set()

    # For a page's `prepare`. Each `text` must occur in one of the page's blocks.

    def write(self, name, content):
        """Puts a file into the reader's folder: text, bytes, JSON, or a copy of a file or folder."""
        (path := self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, Path):
            (shutil.copytree if content.is_dir() else shutil.copyfile)(content, path)
        elif isinstance(content, bytes):
            path.write_bytes(content)
        else:
            path.write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")
        return path

    def sign_in(self, role="member"):
        """As a new person in the shared lab, with `lab` in Python and in the shell, and a target.json."""
        self.person = person = self.fixture("lab").add_person(role)
        for name, value in {"HOLOLAB_URL": person.url, "HOLOLAB_TOKEN": person.token}.items():
            self.fixture("monkeypatch").setenv(name, value)
            self.shell.run(f"export {name}={value}")
        self.names["lab"] = Lab(person.url, person.token)
        function = next(line for line in first_block("api", "sh").splitlines() if re.match(FUNCTION, line))
        self.shell.run(f"TOKEN={person.token}; {re.sub(THE_LAB, person.url, function)}")
        self.write("target.json", TARGET_FILE)
        return person

    def own_lab(self, folder="data"):
        """An empty, stopped lab for `hololab` commands. Absolute paths lie in the reader's folder too."""
        (data := self.folder / folder.lstrip("/")).mkdir(parents=True)
        copy_empty_database(data / "lab.sqlite3")
        self.shell.run(f"export HOLOLAB_DATA='{data}'")
        return data

    def instead(self, text, other):
        """For a smaller number than the page's, or for the address of something that the test has set up."""
        self._changes[text] = other

    def excuse(self, text, reason):
        """The command or block with this text cannot run here. It is still parsed."""
        assert reason
        self._excuses[text] = reason

    def reads(self, text, read):
        """The block with this text is given to `read` as a file. That may also judge a `text` block."""
        self._readers[text] = read

    def before(self, text, do):
        """Calls `do()` before the block with this text, for a step that the page gives in words."""
        self._hooks[text] = do

    # Following the page

    def follow(self):
        for block in blocks_of(self.page):
            try:
                self._follow(block)
            except BaseException as error:
                error.add_note(f"In the block at {self.page}:{block.line}")
                raise
        unused = {*self._excuses, *self._changes, *self._readers, *self._hooks} - self._used
        assert not unused, f"No block of {self.page.name} has {unused}"

    def _matches(self, table, text):
        found = [key for key in table if key in text]
        self._used.update(found)
        return found

    def _follow(self, block):
        text = block.text
        for key in self._matches(self._hooks, text):
            self._hooks[key]()
        for key in self._matches(self._changes, text):
            text = text.replace(key, self._changes[key])
        if self.person:
            text = re.sub(THE_LAB, self.person.url, text)
        if "." in block.label:
            self.write(block.label, text)
        own = [self._readers[key] for key in self._matches(self._readers, block.text)]
        match block.language, block.label:
            case language, label if language and (own or language in READERS):
                path = self.write(label if "." in label else f"line-{block.line}.{language}", text)
                (own[0] if own else READERS[language])(path)
            case "python", _:
                self._python(text, block.line)
            case "sh", _:
                self.printed = "".join(self._command(command) or "" for command in commands_in(text))
            case "console", _:
                assert text.startswith("$ ")
                for part in re.split(r"(?m)^\$ ", text)[1:]:
                    command, _, expected = part.partition("\n")
                    if (printed := self._command(command, may_fail=bool(expected))) is not None:
                        assert_shows(printed, expected)
            case "text", "output":
                if not self._matches(self._excuses, text):
                    assert_shows(self.printed, text)
            case "text", "formula" | "diagram":
                pass
            case _:
                raise AssertionError(f"Nothing covers this block. The kinds of block are:\n{__doc__}")

    def _python(self, text, line):
        code = compile("\n" * line + text, self.page, "exec")
        if not self._matches(self._excuses, text):
            self._stay_here(text)
            assert self.person or "hololab_client" not in text, "Call reader.sign_in() first"
            with redirect_stdout(io.StringIO()) as out, redirect_stderr(out), warnings.catch_warnings():
                warnings.filterwarnings("ignore", "FigureCanvasAgg is non-interactive")
                exec(code, self.names)
            self.printed = out.getvalue()
            self._let_runs_end()

    def _command(self, command, may_fail=False):
        """Gives what it printed, or None if it is excused."""
        unknown = set(re.findall(r"HOLOLAB_\w+", command)) - commands.known_variables()
        assert not unknown, f"Nothing reads {unknown}"
        steps = [] if re.match(FUNCTION, command) else steps_of(command)
        excused = (re.match(rf"({start})(?![\w-])", " ".join(s)) for start in commands.EXCUSED for s in steps)
        if self._matches(self._excuses, command) or any(excused):
            for words in steps:
                commands.parse_own(words)
            return None
        programs = {words[0] for words in steps}
        assert programs <= PROGRAMS, f"The tests do not run {programs - PROGRAMS}. Excuse it: {command}"
        assert "hololab" not in programs or any(self.folder.rglob("lab.sqlite3")), (
            "Call reader.own_lab() first"
        )
        if programs - HARMLESS:
            self._stay_here(command + self.shell.exported())
        command = re.sub(SYSTEM_FOLDER, str(self.folder), command).replace(
            f"{self.folder}~", str(self.folder)
        )
        status, printed = self.shell.run(self._with_real_ids(command))
        assert status == 0 or may_fail, f"{command}\nended with status {status}:\n{printed}"
        if made := re.match(r'(?s)lab (\w+)s .*# .*\{"id": (\d+)', command):
            self._ids[made.groups()] = json.loads(printed)["id"]
        self._let_runs_end()
        return printed

    def _with_real_ids(self, command):
        """After `lab runs ...  # {"id": 1}`, both `runs/1` and `"run": 1` mean the run that this made."""

        def real(found):
            return f"{found[1]}{found[2]}{self._ids.get((found[1], found[3]), found[3])}"

        return re.sub(r'(\w+?)(s/|": |=)(\d+)', real, command)

    def _stay_here(self, text):
        """A page's addresses are made up, or belong to services of this machine that are not the test's."""
        ours = " ".join([self.person.url if self.person else "", *self._changes.values()])
        for address in re.findall(r"\w+://[^/\s\"']+", text):
            assert address in ours, f"{address} is not the test's. Use sign_in(), instead() or excuse()"

    def _let_runs_end(self):
        def runs():
            return self.person.api(f"search?person={self.person.email}")["items"]

        if self.person:
            wait_for(lambda: all(run["state"] in FINAL for run in runs()), "the page's runs to end")
            assert [run for run in runs() if run["state"] == "failed"] == []
