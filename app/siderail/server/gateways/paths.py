"""A gateway's policy is chosen by the path alone, which the gateway's own clients cannot set."""

from typing import Annotated

from fastapi import Path

PolicyName = Annotated[str, Path(description="The policy to run.", examples=["default"])]
