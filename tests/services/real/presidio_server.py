"""Presidio's analyzer behind the routes of its REST service, whose own app comes only in its container image."""

import sys

from flask import Flask, request
from presidio_analyzer import AnalyzerEngine, AnalyzerRequest
from presidio_analyzer.nlp_engine import NlpEngineProvider

port, model = sys.argv[1:]
provider = NlpEngineProvider()
provider.nlp_configuration["models"] = [{"lang_code": "en", "model_name": model}]
engine = AnalyzerEngine(nlp_engine=provider.create_engine())
app = Flask(__name__)


@app.post("/analyze")
def analyze():
    asked = AnalyzerRequest(request.get_json())
    results = engine.analyze(asked.text, asked.language, asked.entities, score_threshold=asked.score_threshold)
    return [result.to_dict() for result in results]


@app.get("/supportedentities")
def supported_entities():
    return engine.get_supported_entities(request.args.get("language"))


app.run("127.0.0.1", int(port))
