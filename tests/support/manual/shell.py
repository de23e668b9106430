"""The manual's shell commands, each in a bash that remembers what those before it have set.

`hologen` runs in this process, which has torch loaded already.
"""

import io
import re
import shlex
import subprocess
import sys
from contextlib import chdir, redirect_stderr, redirect_stdout

import hologen.cli
from tests.support.lab import ROOT

# These touch nothing but the files that they are given.
HARMLESS = {"cat", "cd", "chmod", "cp", "echo", "export", "ls", "mkdir", "mv", "sha256sum", "tar", "openssl"}
PROGRAMS = HARMLESS | {"curl", "lab", "python", "hologen", "hololab", "hololab-rig"}
FUNCTIONS = f"""
python() {{ PYTHONPATH="{ROOT}:{ROOT}/client" "{sys.executable}" "$@"; }}
hololab() {{ python -m labsite "$@"; }}
hololab-rig() {{ python -m hardware "$@"; }}
hologen() {{ python -m hologen "$@"; }}
curl() {{ command curl --fail-with-body --noproxy '*' "$@"; }}
"""
ASSIGNMENT, FUNCTION = r"\w+=.*", r"\w+\(\) \{"


def commands_in(text):
    """A command goes on after a backslash, and to the end of what it quotes."""
    command = ""
    for line in text.replace("\\\n", "").splitlines(keepends=True):
        command += line
        try:
            words = shlex.split(command, comments=True)
        except ValueError:
            continue
        if words:
            yield command.strip()
        command = ""
    assert not command, f"A quotation has no end: {command}"


def steps_of(command):
    """The words of each program that a command starts, without the variables that are set for it."""
    steps = [[]]
    for word in shlex.split(re.sub(r"\\(?=\w)", "/", command), comments=True):
        if word in ("&&", "||", "|", ";"):
            steps.append([])
        elif steps[-1] or not re.fullmatch(ASSIGNMENT, word, re.S):
            steps[-1].append(word)
    return list(filter(None, steps))


class Shell:
    def __init__(self, folder):
        self.folder, self.state = folder, folder.parent / "shell-state"
        self.state.write_text(FUNCTIONS)

    def run(self, command):
        """Gives the status, and all that was printed."""
        if command.startswith("hologen ") and not re.search(r"[|&;<>$*]", command.partition(" #")[0]):
            with chdir(self.folder), redirect_stdout(io.StringIO()) as out, redirect_stderr(out):
                try:
                    return hologen.cli.main(shlex.split(command, comments=True)[1:]), out.getvalue()
                except SystemExit as end:
                    return end.code, out.getvalue()
        remember = f"{{ export -p; declare -f; declare -p TOKEN; }} >'{self.state}' 2>&-"
        script = (
            f"set -o pipefail; . '{self.state}'\n{command}\nstatus=$?; {remember}; pwd >'{self.state}.pwd'"
        )
        options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        ended = subprocess.run(["bash", "-c", f"{script}; exit $status"], cwd=self.folder, **options)
        self.folder = self.folder / self.state.with_suffix(".pwd").read_text().strip()
        return ended.returncode, ended.stdout.decode(errors="replace")

    def exported(self):
        return "\n".join(
            re.findall(r"(?m)^declare -x (?:HOLOLAB_|DATABASE_|REDIS_).*", self.state.read_text())
        )
