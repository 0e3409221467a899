"""Every benchmark, one after another."""

import subprocess
import sys
from pathlib import Path

if __name__ == "__main__":
    scripts = (Path(__file__).with_name(f"{name}.py") for name in ("hook", "gate", "stop", "snapshot", "audit"))
    statuses = [subprocess.run([sys.executable, script]).returncode for script in scripts]
    sys.exit(any(statuses))
