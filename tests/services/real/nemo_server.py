"""NeMo Guardrails' own app, on loopback. Its command would bind every interface."""

import sys

import uvicorn
from nemoguardrails.server.api import app

app.rails_config_path = sys.argv[2]
uvicorn.run(app, host="127.0.0.1", port=int(sys.argv[1]))
