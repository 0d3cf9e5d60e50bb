"""Builds the TypeScript caller and runs it against a sidecar. Only the first run needs the npm registry."""

import subprocess
import sys
from pathlib import Path

from demo import ENVIRONMENT, sidecar

folder = Path(__file__).parent / "typescript"
if not (folder / "node_modules/.package-lock.json").exists():
    subprocess.run(["npm", "install", "--no-audit", "--no-fund"], cwd=folder, stdout=sys.stderr, check=True)
with sidecar() as running:
    subprocess.run(
        ["npm", "start", "--silent"], cwd=folder, env=ENVIRONMENT | {"SIDERAIL_URL": running.url}, check=True
    )
