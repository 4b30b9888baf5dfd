"""Measuring the command line's own processes, on Linux."""

import sys
from pathlib import Path

TIDEMILL = [sys.executable, "-m", "tidemill"]


def cpu_seconds(process: int) -> float:
    """Return the CPU time that a process's threads have had so far."""
    tasks = Path(f"/proc/{process}/task").glob("*/schedstat")
    return sum(int(task.read_text().split()[0]) for task in tasks) / 1e9
