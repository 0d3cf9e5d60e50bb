"""The rows that two versions of a policy decide or mask differently."""

from dataclasses import dataclass, field

from siderail.evaluation.listing import CONTEXT_LENGTH, EXCERPT_LENGTH, Lister, Listing, as_text, excerpt
from siderail.evaluation.rows import Row
from siderail.evaluation.subject import Judgement


@dataclass
class Comparison:
    policy: str
    revision: str
    """The other version's. Each change is listed as "other -> measured"."""
    changes: dict[str, int] = field(default_factory=dict)
    changed: Listing = field(default_factory=Listing)

    def count(self, change: str) -> None:
        self.changes[change] = self.changes.get(change, 0) + 1

    def add(self, row: Row, before: Judgement, after: Judgement, lister: Lister, *, whole: bool) -> None:
        """`whole` says that the judgements are of whole policies, and so carry payloads."""
        if (before.outcome, before.carried) == (after.outcome, after.carried):
            return
        same_outcome = before.outcome == after.outcome
        change = f"{after.outcome} differently" if same_outcome else f"{before.outcome} -> {after.outcome}"
        self.count(change)
        said = [{(result.name, result.action_taken) for result in side.failed} for side in (before, after)]
        guards = sorted({name for name, _ in said[0] ^ said[1] or said[1]})
        rewritten = whole and before.carried is not None and after.carried is not None
        text = _contrast(as_text(before.carried), as_text(after.carried)) if rewritten else None
        lister.add(self.changed, row, f"{change} ({', '.join(guards)})" if guards else change, text)


def _contrast(before: str, after: str) -> str:
    """An excerpt of each text, starting just before their first difference."""
    differences = (at for at, (one, other) in enumerate(zip(before, after, strict=False)) if one != other)
    start = max(next(differences, min(len(before), len(after))) - CONTEXT_LENGTH, 0)
    return " -> ".join(excerpt(text, start, EXCERPT_LENGTH * 2 // 3) for text in (before, after))
