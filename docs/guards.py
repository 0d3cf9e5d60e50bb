"""Prints guards.md from the guard types themselves. `make generated` runs it."""

import inspect
import json

from siderail.contract import POSITIONS
from siderail.engine.guard import Guard
from siderail.guards import TYPES, guard_class

INTRO = """\
# Guard reference

Generated from the guard types by `make generated`. [Policies](policies.md) explains how guards work together.
Where a key takes a list, one value stands for a list of one. A duration is a number with a unit: `250ms`, `10s`, `5m`,
`24h`, `30d`.
"""


def form(option, definitions):
    """The kind of value that a key takes, in a few words."""
    if "$ref" in option:
        target = definitions[option["$ref"].rpartition("/")[2]]
        return "mapping" if "properties" in target else form(target, definitions)
    if choices := option.get("anyOf") or option.get("oneOf"):
        lists = [choice for choice in choices if "items" in choice]
        forms = [form(choice, definitions) for choice in lists or choices if choice.get("type") != "null"]
        return " or ".join(dict.fromkeys(forms))
    if "enum" in option or "const" in option:
        return ", ".join(f"`{value}`" for value in option.get("enum") or [option["const"]])
    if "items" in option:
        return f"list of {form(option['items'], definitions)}"
    names = {"string": "text", "object": "mapping", "boolean": "true or false"}
    kinds = option.get("type", "any")
    return " or ".join(names.get(kind, kind) for kind in ([kinds] if isinstance(kinds, str) else kinds))


def nested(option, definitions):
    """The mapping with keys of its own that an option takes, if any."""
    if "$ref" in option:
        target = definitions[option["$ref"].rpartition("/")[2]]
        return target if "properties" in target else nested(target, definitions)
    inner = [*option.get("anyOf", ()), *option.get("oneOf", ()), *filter(None, [option.get("items")])]
    return next(filter(None, (nested(choice, definitions) for choice in inner)), None)


def rows(schema, definitions, skip=(), prefix=""):
    for key, option in schema["properties"].items():
        if key not in skip:
            default = option.get("default")
            shown = "" if default in (None, [], {}) else f"`{json.dumps(default)}`".replace('"', "")
            about = " ".join(option.get("description", "").split()).replace("|", r"\|")
            required = key in schema.get("required", ())
            yield f"| `{prefix}{key}` | {form(option, definitions)} | {'required' if required else shown} | {about} |"
            if (inner := nested(option, definitions)) and (key != "llm" or schema["title"] == "LlmJudge"):
                yield from rows(inner, definitions, prefix=f"{prefix}{key}.")


def table(model, skip=()):
    schema = model.model_json_schema()
    return "\n".join(
        ["| Key | Takes | Default | Meaning |\n|---|---|---|---|", *rows(schema, schema.get("$defs"), skip)]
    )


def main():
    print(INTRO)
    print(" · ".join(f"[`{name}`](#{name})" for name in TYPES))
    print(f"\n## Keys of every guard\n\n{table(Guard)}")
    for name in TYPES:
        model = guard_class(name)
        places = "every position" if model.default_positions == POSITIONS else " and ".join(model.default_positions)
        facts = f"By default it runs at {places}. It {'can' if model.can_mask else 'cannot'} mask."
        same = [
            key for key, field in Guard.model_fields.items() if model.model_fields[key].description == field.description
        ]
        print(f"\n## {name}\n\n{inspect.getdoc(model)}\n\n{facts}\n\n{table(model, same)}")


if __name__ == "__main__":
    main()
