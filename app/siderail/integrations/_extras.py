"""What an adapter says when its framework is missing, or is a version that it does not know."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def extra(name: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        advice = f'this adapter needs the extra `{name}`; in Siderail\'s folder, run: pip install ".[{name}]"'
        raise type(error)(f"{error}: {advice}", name=error.name) from None
