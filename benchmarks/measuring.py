"""Taking times and peaks of memory."""

import resource
from pathlib import Path
from time import perf_counter


def timed(action, *arguments, **options):
    start = perf_counter()
    value = action(*arguments, **options)
    return perf_counter() - start, value


def children_cpu_s():
    """Of the commands that have ended, with the slots that they waited for."""
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def peak_kb(process):
    return int(Path(f"/proc/{process.pid}/status").read_text().partition("VmHWM:")[2].split()[0])
