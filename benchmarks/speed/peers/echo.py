"""The yardstick: a typed FastAPI endpoint that only echoes."""

from typing import Any

from fastapi import FastAPI
from pydantic import BaseModel

app = FastAPI()


class Check(BaseModel):
    payload: Any
    policy: str = "default"


class Verdict(BaseModel):
    decision: str
    payload: Any


@app.post("/check/{position}")
async def check(position: str, request: Check) -> Verdict:
    return Verdict(decision="allow", payload=request.payload)
