"""Presidio with no NLP model and only the recognisers for this work: the fastest server that masks."""

import tldextract
from flask import Flask, request
from presidio_analyzer import AnalyzerEngine, Pattern, PatternRecognizer, RecognizerRegistry
from presidio_analyzer import predefined_recognizers as known
from presidio_analyzer.nlp_engine import NoOpNlpEngine
from presidio_anonymizer import AnonymizerEngine

tldextract.extract = tldextract.TLDExtract(suffix_list_urls=(), cache_dir=None)  # or it downloads a list

recognisers = [
    known.EmailRecognizer(),
    known.PhoneRecognizer(supported_regions=["US"]),
    known.CreditCardRecognizer(),
    known.IbanRecognizer(),
    known.UsSsnRecognizer(),
    PatternRecognizer("KEY", patterns=[Pattern("key", r"\bghp_[A-Za-z0-9]{36}\b", 0.9)]),
]
engine = NoOpNlpEngine(models=[{"lang_code": "en", "model_name": "none"}])
analyzer, anonymizer = AnalyzerEngine(RecognizerRegistry(recognisers), engine), AnonymizerEngine()
app = Flask(__name__)


def mask(text):
    return anonymizer.anonymize(text, analyzer.analyze(text, "en")).text


@app.post("/check/input")
def check():
    return {"payload": mask(request.json["payload"])}
