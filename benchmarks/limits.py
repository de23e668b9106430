"""Each limit, tried up to it, just past it and far past it, under caps on memory and CPU time. Linux only.

python -m benchmarks.limits [--match TEXT]

It starts a lab on the small bench. A cell gives the CPU time and the peak memory that one try adds to the
lab's process, or a command's own. After each refusal, what the person has must be as it was. The memory of
the process that reads a .mat file is not counted: it has a cap of its own.
"""

import argparse
import os
import re
import resource
import sys
import tempfile
from pathlib import Path

from tests.limits.attempts import CAP_BYTES, CAP_CPU_S, Visitor
from tests.limits.cases import CHEAP, COSTLY, FILLING, REQUESTS_PER_MINUTE, SOUND, Case
from tests.support.lab import embedded_lab


def megabytes(status: str, name: str) -> int:
    return int(re.search(rf"{name}:\s+(\d+)", status)[1]) >> 10


def lab_seconds(process: Path) -> float:
    """With those of the readers that it has started."""
    ticks = (process / "stat").read_text().rpartition(")")[2].split()[11:15]
    return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")


def command_seconds() -> float:
    return os.times().children_user + os.times().children_system


def cell(visitor: Visitor, case: Case, size: int) -> str:
    pid, data, before = visitor.lab.process.pid, case.make(size), visitor.belongings()
    if case in FILLING:
        case.send(visitor, data)  # Up to the limit, so that only the refusal is measured.
    process = Path(f"/proc/{pid}")
    (process / "clear_refs").write_text("5")
    idle, lab_s, commands_s = (process / "status").read_text(), lab_seconds(process), command_seconds()
    caps = {
        resource.RLIMIT_DATA: (megabytes(idle, "VmData") << 20) + CAP_BYTES,
        resource.RLIMIT_CPU: int(lab_s) + CAP_CPU_S,
    }
    for kind, most in caps.items():
        resource.prlimit(pid, kind, (most, resource.RLIM_INFINITY))
    answer = case.send(visitor, data)
    for kind in caps:
        resource.prlimit(pid, kind, (resource.RLIM_INFINITY, resource.RLIM_INFINITY))
    if answer.status:
        spent_s, peak_mb = command_seconds() - commands_s, megabytes(answer.status, "VmHWM")
    else:
        spent_s = lab_seconds(process) - lab_s
        peak_mb = megabytes((process / "status").read_text(), "VmHWM") - megabytes(idle, "VmRSS")
    outcome, words = ("refused", case.refusal) if size > case.limit else ("accepted", "")
    if answer.outcome != outcome or not re.search(words, answer.words):
        return f"FAILED: {answer.outcome}, {answer.words[-100:]!r}"
    if outcome == "refused" and case not in FILLING and visitor.belongings() != before:
        return "FAILED: something has changed"
    return f"{spent_s:.2f} s, {max(peak_mb, 0)} MB"


def row(visitor: Visitor, case: Case) -> list[str]:
    below = (case.limit // 10, case.limit) if case in SOUND else (0, 0)
    cells = [size and cell(visitor, case, size) for size in (*below, case.limit + 1, case.far)]
    return [str(each or "") for each in (case.name, f"{case.limit:,}", *cells, case.far and f"{case.far:,}")]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--match", default="", help="only the limits with this in their names")
    match = parser.parse_args().match.lower()
    cases = [case for case in (*CHEAP, *COSTLY, *FILLING) if match in case.name.lower()]
    # glibc would keep what one try has freed, and the next would seem to need nothing.
    env = {"HOLOLAB_REQUESTS_PER_MINUTE": str(REQUESTS_PER_MINUTE), "MALLOC_TRIM_THRESHOLD_": "131072"}
    failures = 0
    print("| Limit | At | A tenth of it | At it | Just past | Far past | Far is |\n" + "|---" * 7 + "|")
    with tempfile.TemporaryDirectory() as name, embedded_lab(Path(name, "lab"), **env) as lab:
        for number, case in enumerate(cases):
            if number % 8 == 0 or case in FILLING:  # One person would meet the limit on requests.
                visitor = Visitor(lab, Path(name))
            cells = row(visitor, case)
            failures += sum(each.startswith("FAILED") for each in cells)
            print(f"| {' | '.join(cells)} |", flush=True)
        print(f"Failures: {failures}. A run made afterwards: {Visitor(lab, Path(name)).new_run()['state']}.")
    sys.exit(bool(failures))


if __name__ == "__main__":
    main()
