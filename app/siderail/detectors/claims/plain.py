"""The form of a text in which amounts and dates are looked for."""

import re

from siderail.detectors.folding import View, fold
from siderail.detectors.view import Rewrite

LANGUAGES = ("en", "de", "es", "fr", "it", "pt", "nl")

_LONGER_IN_LOWER_CASE = re.compile("(İ)")


def lower(text: str) -> View:
    """Folded and in lower case."""
    view = fold(text).rewrite(_LONGER_IN_LOWER_CASE, lambda _: "i")
    return Rewrite(view, [view.text], [view.text.lower()])
