"""Redis and PostgreSQL, started from the programs on this machine, and the lab in separate processes."""

import os
import shutil
import signal
import socket
import stat
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

from tests.support.lab import ROOT, SMALL_BENCH, Lab, running, wait_for
from tests.support.processes.ports import free_port


def find_program(name, debian, conda):
    """Conda-forge puts its programs on the PATH; Debian keeps PostgreSQL's in a folder for each version."""
    folders = [*map(str, sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)), os.environ["PATH"]]
    program = shutil.which(name, path=os.pathsep.join(folders))
    if not program:
        pytest.skip(
            f"{name} is missing. Install it with: apt-get install {debian} (or conda-forge's {conda})"
        )
    return Path(program)


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", int(port))) == 0


@contextmanager
def redis_server(folder, port=None):
    program, port = find_program("redis-server", "redis-server", "redis-server"), port or free_port()
    command = [program, "--bind", "127.0.0.1", "--port", str(port), "--save", "", "--dir", folder]
    with running(command, folder / "redis.log"):
        wait_for(lambda: listens(port), "Redis")
        yield f"redis://127.0.0.1:{port}/0"


@contextmanager
def postgres_cluster():
    """Gives a context manager that serves the cluster, always at the same URL."""
    programs, port = find_program("initdb", "postgresql", "postgresql").resolve().parent, str(free_port())
    # PostgreSQL refuses to run as root, and `nobody` cannot enter pytest's own folders.
    with tempfile.TemporaryDirectory(prefix="hololab-postgres-") as name:
        folder, account = Path(name), {"cwd": name}
        if os.geteuid() == 0:
            shutil.chown(folder, "nobody")
            account["user"] = "nobody"
            if not all(parent.stat().st_mode & stat.S_IXOTH for parent in programs.parents):
                pytest.skip(
                    f"The user nobody cannot reach {programs}. Install PostgreSQL under /opt instead."
                )
        cluster = ["-D", folder / "cluster"]
        initdb = [programs / "initdb", *cluster, "-U", "lab", "-A", "trust", "-E", "UTF8", "--locale=C", "-N"]
        subprocess.run(initdb, check=True, stdout=subprocess.DEVNULL, **account)
        address = ["-h", "127.0.0.1", "-p", port]
        command = [programs / "postgres", *cluster, *address, "-k", "", "-F"]

        @contextmanager
        def serving():
            with running(command, folder / "postgres.log", **account) as server:
                ready = [programs / "pg_isready", "-q", "-U", "lab", "-d", "postgres", *address]
                wait_for(lambda: subprocess.run(ready).returncode == 0, "PostgreSQL")
                try:
                    yield f"postgres://lab@127.0.0.1:{port}/postgres"
                finally:
                    server.send_signal(signal.SIGINT)  # SIGTERM would wait for every client to leave.

        yield serving


@contextmanager
def postgres_server():
    with postgres_cluster() as serving, serving() as url:
        yield url


@contextmanager
def production_lab(data):
    """Web server, Celery worker, beat and rig as docs/operating.md starts them, on Redis and PostgreSQL."""
    with ExitStack() as stack:
        services = {
            "DATABASE_URL": stack.enter_context(postgres_server()),
            "REDIS_URL": stack.enter_context(redis_server(data)),
        }
        lab = Lab.at(data, **services)
        token = lab.manage("addrig", "Bench", "--simulated").split()[-1]
        commands = {
            "web": ["labsite", "serve", "--port", lab.port],
            "worker": ["celery", "-A", "labsite", "worker", "-Q", "solve,analyse,preview,mail"],
            "beat": ["celery", "-A", "labsite", "beat"],
            "rig": ["hardware", "run", SMALL_BENCH, "--state", data / "rig"],
        }
        env = {**lab.env, "HOLOLAB_RIG_TOKEN": token}
        for name, command in commands.items():
            stack.enter_context(
                running([sys.executable, "-m", *command], data / f"{name}.log", env=env, cwd=ROOT)
            )
        wait_for(lambda: listens(lab.port), "the web server")
        yield lab
