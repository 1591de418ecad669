"""Prints every benchmark beside its target, each from a fresh process."""

import subprocess
import sys
from pathlib import Path

broken = []
for path in sorted(Path(__file__).parent.glob("[a-z]*.py")):
    if path.stem not in ("cost", "report"):
        print(f"\n{path.stem}", flush=True)
        if subprocess.run([sys.executable, "-m", f"tests.benchmarks.{path.stem}"], check=False).returncode:
            broken.append(path.stem)
if broken:
    sys.exit(f"These did not run to their end: {', '.join(broken)}")
