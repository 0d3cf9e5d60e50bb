"""An entry in plain words: which guard decided and why, and the exception and the test that would let it through."""

import json

from siderail.engine.guard import Guard
from siderail.guards import TYPES, guard_class
from siderail.telemetry.record import entries
from siderail.telemetry.record.entries import CHECKS, Entry

_DECISIONS = {"block": "blocked", "reask": "sent back to the model", "pending": "held for a reviewer"}
_ACTIONS = {
    "blocked": ("blocked it", "would have blocked it"),
    "warned": ("warned", "would have warned"),
    "masked": ("masked part of it", "would have masked part of it"),
    "overridden": ("replaced it", "would have replaced it"),
    "reask": ("asked for another answer", "would have asked for another answer"),
    "pending": ("asked for an approval", "would have asked for an approval"),
    "approved": ("asked for an approval, which it had", "would have asked for an approval"),
    "none": ("let it pass", "would have let it pass"),
}
_CONDITION = '"!has(context.exempt)"  # or any condition on args, tool or context that tells such a case apart'


def explain(entry: Entry, sample: Entry | None = None) -> str:
    if entry["event"] not in CHECKS:
        return f"This is no check, but the event `{entry['event']}`:\n{json.dumps(entry, indent=2)}"
    flagged = entries.flagged(entry)
    lines = (
        [_headline(entry), "", *map(_describe, flagged)] if flagged else [_headline(entry), "", "No guard objected."]
    )
    if passed := [result["name"] for result in entry["results"] if result not in flagged]:
        lines.append(f"Passed: {', '.join(passed)}.")
    if deciding := _deciding(flagged):
        lines += ["", *_exception_and_test(entry, deciding, sample)]
    return "\n".join(lines)


def _headline(entry: Entry) -> str:
    outcome = _DECISIONS.get(entry["decision"], "allowed, with changes" if entry["modified"] else "allowed")
    facts = {
        "When": entry["time"],
        "Policy": f"{entry['policy']}, revision {entry['revision']}",
        "Position": entry["position"],
        **{name.capitalize(): entry.get(name) for name in ("caller", "tool", "session", "approval")},
    }
    rows = [f"  {name:<9}{value}" for name, value in facts.items() if value]
    return "\n".join([f"Check {entry['id']} was {outcome}.", *(row.replace("\n", "\\n") for row in rows)])


def _describe(result: Entry) -> str:
    about = ", ".join(filter(None, [result["type"], result["source"], result["floor"] and "a floor"]))
    did = _ACTIONS[result["action_taken"]][not result["enforced"]]
    why = [result["message"]]
    if result["findings"]:
        why.append("findings: " + ", ".join(f"{item['count']} {item['kind']}" for item in result["findings"]))
    if result.get("score") is not None:
        why.append(f"score {result['score']:.2f}")
    prefix = "could not run, and so " if result["errored"] else "" if result["enforced"] else "is in shadow, and "
    return f"The guard `{result['name']}` ({about}) {prefix}{did}: {'; '.join(filter(None, why)) or 'it failed'}."


def _deciding(flagged: list[Entry]) -> Entry | None:
    """The one that ended the check, or else the one that would have, or else the first that is no routine mask."""

    def weight(result: Entry) -> tuple[bool, ...]:
        halts = result["action_taken"] in ("blocked", "reask")
        return halts or result["action_taken"] == "pending", result["enforced"], halts, result["type"] != "pii"

    return max(flagged, key=weight, default=None)


def _exception_and_test(entry: Entry, result: Entry, sample: Entry | None) -> list[str]:
    name, file = result["name"], f"{entry['policy']}.yaml"
    if result["errored"]:
        return [
            f"This was no finding, so it needs no exception: fix the cause ({result['cause']}). To let checks through",
            f"while `{name}` cannot run, give it `on_error: allow`.",
        ]
    guard = guard_class(result["type"]) if result["type"] in TYPES else Guard  # a newer sidecar may have more
    key, item = guard.exception_list or ("when", "")
    value = f"[{json.dumps(item)}]" if item else _CONDITION
    source = result["source"] or file
    defined_in = source.rpartition(":")[0] or source
    if result["floor"] or defined_in.lower() in (file.lower(), file.lower().replace(".yaml", ".yml")):
        owner = "A floor takes no exception from the policies that it binds. Its owner can" if result["floor"] else None
        exception = [
            f"{owner or 'To let such a case through,'} add this to `{name}` at {source}:",
            "",
            f"    {key}: {value}",
        ]
    else:
        change = f"add: {{{key}: {value}}}" if item else f"{key}: {value}"
        exception = [
            f"To let such a case through, add this to `guards` in {file}:",
            "",
            f"  - name: {name}",
            f"    {change}",
        ]
    if item and "deny" in guard.model_fields:
        exception += [
            "",
            "That extends a list of what is allowed. If a `deny` entry matched, narrow that entry instead.",
        ]
    context = (sample and sample["context"]) or {}
    case = {
        "position": entry["position"],
        "tool": entry["tool"],
        "context": context if item else {**context, "exempt": True},
        "payload": sample["payload"] if sample else "THE PAYLOAD, WHICH THE RECORD DOES NOT HOLD",
    }
    return [
        *exception,
        "",
        f"Then add this to `tests` in {entry['policy']}.test.yaml, and run `siderail test`:",
        "",
        f"  - name: {json.dumps(f'{name} lets the case of ' + entry['id'] + ' through')}",
        *(f"    {part}: {json.dumps(given, ensure_ascii=False)}" for part, given in case.items() if given),
        f"    expect: {{decision: allow, guards: {{{name}: {'none' if item else 'skipped'}}}}}",
    ]
