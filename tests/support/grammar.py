"""Random texts from a grammar.

`‹name›` is another rule. `‹'name›`, `‹"name›` and ‹`name› quote what it gives, for a shell to read again.
"""

import re
import shlex

_RULE = re.compile("‹(['\"`]?)(\\w+)›")
_QUOTINGS = {
    "": str,
    "'": shlex.quote,
    '"': lambda text: '"' + re.sub(r'([\\"$`])', r"\\\1", text) + '"',
    "`": lambda text: re.sub(r"([\\`])", r"\\\1", text),
}


def generate(grammar, rule, chance, depth):
    """At the last depth each rule gives its first choice."""
    choices = grammar[rule]
    choice = chance.choice(choices) if depth > 0 else choices[0]
    return _RULE.sub(lambda found: _QUOTINGS[found[1]](generate(grammar, found[2], chance, depth - 1)), choice)
