"""`hololab-rig`: run, check, align or stop a bench."""

import argparse
import io
import logging
import os
import signal
import sys
import threading
import uuid
from collections.abc import Callable
from pathlib import Path

from hardware.errors import RigFileError, SiteError, reason_of


def parser() -> argparse.ArgumentParser:
    root = argparse.ArgumentParser(prog="hololab-rig", description="The worker that drives a Hololab bench.")
    commands = root.add_subparsers(dest="command", required=True)
    for name, purpose in {
        "run": "connect to the site and carry out its commands",
        "check": "try each device and say what is wrong",
        "align": "lock out the site and control the bench from this PC",
        "stop": "press the emergency stop from this PC",
    }.items():
        command = commands.add_parser(name, help=purpose, description=purpose.capitalize() + ".")
        command.add_argument("file", type=Path, help="the rig file")
        command.add_argument(
            "--state",
            type=Path,
            help="the folder that remembers the emergency stop and alignment mode (default: beside the rig "
            "file)",
        )
    run = commands.choices["run"]
    run.add_argument(
        "--site", default=os.environ.get("HOLOLAB_URL"), help="the site's address (default: HOLOLAB_URL)"
    )
    run.add_argument(
        "--token-file",
        type=Path,
        help="a file with the rig's token (default: the token in HOLOLAB_RIG_TOKEN)",
    )
    run.add_argument("--exit-with-stdin", action="store_true", help="end when standard input closes")
    return root


def main() -> None:
    options = parser().parse_args()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # Not every code page of Windows has µ and ×.
    logging.basicConfig(level=logging.INFO, format="%(asctime)s rig: %(message)s", datefmt="%H:%M:%S")
    try:
        status = _dispatch(options)
    except Exception as error:
        print(f"hololab-rig: {reason_of(error)}", file=sys.stderr)
        status = 2
    except KeyboardInterrupt:
        status = 128 + signal.SIGINT
    sys.stdout.flush()
    # The bench is at rest by now. A driver that hangs, or aborts as it unloads, must not spoil the exit.
    os._exit(status)


def _dispatch(options: argparse.Namespace) -> int:
    # Imported here, and by command, so that --help and the emergency stop are quick.
    from hardware.safety.state import State

    path = options.file.resolve()
    if not path.is_file():
        raise RigFileError(f"There is no rig file {path}.")
    state = State((options.state or path.with_suffix(".state")).resolve())
    if options.command == "stop":
        state.emergency_stop.set(uuid.uuid4().hex)
        print("The emergency stop is on. An operator can clear it on the rig's page.")
        return 0

    from hardware.rigfile import enter_rig_folder

    site = _address_and_token(options) if options.command == "run" else None
    rig = enter_rig_folder(path)
    if site:
        from hardware.link.client import Site
        from hardware.link.service import Service
        from hardware.safety.guard import take_stdin

        service = Service(path, rig, state, Site(*site, rig.shutter.silence_s))
        if options.exit_with_stdin:
            threading.Thread(target=_after_end_of, args=[take_stdin(), service.end], daemon=True).start()
        _on_signals(service.end)
        service.run()
    elif options.command == "align":
        from hardware.alignment.mode import Alignment

        alignment = Alignment(path, rig, state)
        _on_signals(alignment.interrupt)
        alignment.run()
    else:
        from hardware.check import print_findings

        return print_findings(path, rig, state)
    return 0


def _on_signals(end: Callable[[], None]) -> None:
    for number in (signal.SIGINT, signal.SIGTERM, getattr(signal, "SIGBREAK", signal.SIGTERM)):
        signal.signal(number, lambda *_: end())


def _address_and_token(options: argparse.Namespace) -> tuple[str, str]:
    token = os.environ.pop("HOLOLAB_RIG_TOKEN", "")
    if options.token_file:
        try:
            token = options.token_file.read_text(encoding="utf-8-sig", errors="replace")
        except OSError as error:
            raise SiteError(f"Cannot read the token in {options.token_file}: {error.strerror}.") from error
    if not options.site or not token:
        raise SiteError(
            "Give the site with --site or HOLOLAB_URL, and the token with --token-file or HOLOLAB_RIG_TOKEN."
        )
    return options.site, token.strip()


def _after_end_of(descriptor: int, then: Callable[[], None]) -> None:
    while os.read(descriptor, 4096):
        pass
    then()
