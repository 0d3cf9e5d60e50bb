"""The notation in which token formats and rules' samples are written, so that none holds a real-looking key.

`(a|b)` is a choice, `<alphabet N>` is N random characters (`N-M` and `N-` are ranges), the rest is literal.
"""

import re
import string
from random import Random

_ALNUM = string.ascii_letters + string.digits
ALPHABETS = {
    "alnum": _ALNUM,
    "letters": string.ascii_letters,
    "lower": string.ascii_lowercase + string.digits,
    "upper": string.ascii_uppercase + string.digits,
    "digits": string.digits,
    "hex": "0123456789abcdef",
    "HEX": "0123456789ABCDEF",
    "uuid": "0123456789abcdef-",
    "url": _ALNUM + "_-",
    "base64": _ALNUM + "+/",
    "percent": _ALNUM + "%",
    "dotted": _ALNUM + "_.~-",
}

PART = re.compile(
    rf"<(?P<alphabet>{'|'.join(ALPHABETS)}) (?P<size>\d+(?:-\d*)?)>"
    r"|\((?P<choices>[^()]*\|[^()]*)\)"
    r"|(?P<literal>.)",
    re.DOTALL,
)


def invent(shape: str, random: Random) -> str:
    """A text of this shape."""

    def fill(part: re.Match[str]) -> str:
        if part["choices"] is not None:
            return random.choice(part["choices"].split("|"))
        if part["literal"]:
            return part["literal"]
        if part["alphabet"] == "uuid":
            return invent("<hex 8>-<hex 4>-4<hex 3>-a<hex 3>-<hex 12>", random)
        least, ranged, most = part["size"].partition("-")
        size = random.randint(int(least), int(most or 3 * int(least))) if ranged else int(least)
        return "".join(random.choices(ALPHABETS[part["alphabet"]], k=size))

    return PART.sub(fill, shape)
