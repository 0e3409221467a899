"""Runs in the sandbox: serve the script, run the host, and save the model's requests in the home directory."""

import json
import subprocess
import sys
from pathlib import Path

from model import ScriptedModel

plan = json.loads(sys.argv[1])
model = ScriptedModel(plan["port"], plan["steps"])
subprocess.run(plan["argv"], stdin=subprocess.DEVNULL, timeout=150)
(Path.home() / "requests.json").write_text(json.dumps(model.requests))
