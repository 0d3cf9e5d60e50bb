"""Builds the TypeScript caller and runs it against a sidecar. Only the first run installs packages."""

import shutil
import subprocess
import sys
from pathlib import Path

from demo import ENVIRONMENT, sidecar

folder = Path(__file__).parent / "typescript"
if not shutil.which("npm"):
    sys.exit("This example needs Node.js 20 or later, with npm. Install it and run this again.")
if not (folder / "node_modules/.package-lock.json").exists():
    subprocess.run(["npm", "install", "--no-audit", "--no-fund"], cwd=folder, stdout=sys.stderr, check=True)
with sidecar() as running:
    subprocess.run(
        ["npm", "start", "--silent"], cwd=folder, env=ENVIRONMENT | {"SIDERAIL_URL": running.url}, check=True
    )
