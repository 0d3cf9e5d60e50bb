"""Whether plain words, where a password could stand, are one or only say something about it."""

import re

_ADJECTIVE = re.compile(
    r".{2,}(?:[^e]ed|ing|ly|[ai]ble|ive|ous|ful|less|ical|ntial|[ae]nt|[ao]ry|ated?)|(?:un|non|in[cvs]|mis).{3,}"
)
_PREDICATES = frozenset(
    """
    wrong right correct valid good fine okay great perfect best better worse worst weak weaker strong stronger
    short shorter long longer small large huge tiny easy easier hard harder simple complex basic safe safer secure
    common rare unique random plain plaintext cleartext clear public open known shown given taken chosen written
    hidden stolen broken forgotten gone lost stuck sent kept held read reset left found done made built lower upper
    here there below above inside online offline elsewhere anywhere everywhere nowhere somewhere again still also
    too now then that this these those what which whatever something anything nothing everything mine yours ours
    theirs same other similar equal ready stale fresh dead void blank empty null none zero false true optional
    crucial vital essential critical personal local global normal special final initial case alphanumeric numeric
    lowercase uppercase static dynamic automatic generic legit fake bogus awful stupid dumb silly crap rubbish
    garbage trash useless weird strange funny tricky lengthy enough over back down away overdue due free redacted
    omitted used needed like well just only either both about very really never always already actually
    """.split()  # noqa: SIM905
)
_SMALL_WORDS = frozenset(
    """
    a an the is are was were be been has have had do does did can could may will would shall should must not no to
    of for or and in on at by as if it its this that with from when your you we i de please enter required invalid too
    optional string used
    """.split()  # noqa: SIM905
)


def is_predicate(word: str) -> bool:
    """Whether a word would more likely end "my password is ..." as a description than as the password."""
    word = word.lower()
    return word in _PREDICATES or _ADJECTIVE.fullmatch(word) is not None


def is_sentence(words: list[str]) -> bool:
    return not _SMALL_WORDS.isdisjoint(words)
