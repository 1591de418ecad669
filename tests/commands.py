"""Runs the wormtrack command as a user does."""

import os
import subprocess
import sys

COMMAND = (
    [os.environ["WORMTRACK_COMMAND"]]
    if "WORMTRACK_COMMAND" in os.environ
    else [sys.executable, "-m", "tracker"]
)
PIPES = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
ENVIRONMENT = os.environ | {"PYTHONUTF8": "1"}


def start(*arguments, cwd=None):
    return subprocess.Popen([*COMMAND, *map(str, arguments)], cwd=cwd, env=ENVIRONMENT, **PIPES)


def wormtrack(*arguments, status=0, cwd=None):
    """Returns what it printed: its output when it succeeds, else its errors too."""
    with start(*arguments, cwd=cwd) as process:
        output, errors = process.communicate(timeout=600)
    assert process.returncode == status, output + errors
    assert "Traceback" not in errors
    return output + errors if status else output
