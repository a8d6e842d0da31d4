"""Running a command, and measuring the time and the memory that it takes. Not for Windows."""

import os
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import click

COURSE = (sys.executable, "-m", "attention_course")


@dataclass(frozen=True)
class Usage:
    seconds: float
    peak_megabytes: float


def measured(
    command: Sequence[str | Path], log: Path, variables: Mapping[str, str] | None = None
) -> Usage:
    """Standard error goes to `log`, and is shown if the command fails."""
    began = time.perf_counter()
    with log.open("wb") as errors:
        environment = {**os.environ, **(variables or {})}
        child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=errors, env=environment)
        try:
            _, status, usage = os.wait4(child.pid, 0)
        except BaseException:
            child.kill()
            child.wait()
            raise
        child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        ending = log.read_text(encoding="utf-8", errors="replace")[-3000:]
        raise click.ClickException(f"{' '.join(map(str, command))} failed:\n{ending}")
    unit = 1 if sys.platform == "darwin" else 1024
    return Usage(time.perf_counter() - began, usage.ru_maxrss * unit / 1e6)
