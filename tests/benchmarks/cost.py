"""What a command costs."""

import subprocess
import sys
from typing import NamedTuple

from tests.commands import COMMAND

# A small process in between keeps the benchmark's own memory out of the peak.
MEASURING = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss)
"""


class Cost(NamedTuple):
    processor_s: float
    peak_mb: float


def cost_of_command(*arguments):
    printed = subprocess.check_output([sys.executable, "-c", MEASURING, *COMMAND, *map(str, arguments)])
    processor_s, peak_kb = map(float, printed.split())
    return Cost(processor_s, peak_kb / 1000)
