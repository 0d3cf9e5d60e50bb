"""What is known of the functions that databases have built in."""

import re

# Those that write, wait, lock, run SQL given as text, or read what is in no table.
_SIDE_EFFECTS = re.compile(
    r"""pg_(?!typeof|size_pretty|column_size|\w*relation_size|table_size|database_size)\w+ | lo_\w+ | dblink\w*
    | nextval | setval | set_config | current_setting | \w+_to_xml\w* | ts_stat | ts_rewrite | crosstab\d? | http\w*
    | (?:un)?schedule\w* | brin_\w+ | gin_clean_\w+ | dictget\w* | joinget\w* | json_execute_\w+
    | sleep\w* | benchmark | load_\w+ | \w+_lock | release_all_locks | \w+_wait | sys_\w+ | xp_\w+ | sp_\w+ | fn_\w+
    | (?:read|write)file | edit | eval | fts3_tokenizer | read_\w+ | \w+_scan | getenv | system\$\w+ | file | reflect
    | java_method | open(?:rowset|query|datasource) | external_query | identifier | (?:dbms|utl)_\w+""",
    re.VERBOSE,
)
# `a.f` is `f(a)` to PostgreSQL, and a sequence's `s.nextval` is a call too. These names are no column's.
_AS_FIELD = re.compile(
    r"""nextval | current_setting | dblink\w* | ts_stat | lo_(?:import|unlink|get|creat|create)
    | pg_(?:sleep|read_|ls_|stat_|terminate_|cancel_|advisory_|try_|get_|drop_|promote)\w*""",
    re.VERBOSE,
)
# Without underscores, since the parser spells some in its own way.
_ROW_MAKERS = re.compile(
    r"""(?:exploding)?generate(?:series|subscripts|(?:date|timestamp)?array) | generator | range | numbers | values
    | unnest | (?:pos)?explode(?:outer)? | inline | flatten | stringsplit | (?:split|string|regexpsplit)totable
    | regexpmatches | openjson | (?:plain|phrase|websearch)?totsquery
    | jsonb?(?:(?:each|arrayelements)(?:text)? | tree | table | objectkeys | pathquery
      | (?:to|populate)record(?:set)?)""",
    re.VERBOSE,
)


def has_side_effects(name: str, before: str, after: str) -> bool:
    """For a name in lower case, between two tokens."""
    if after == "(":
        return _SIDE_EFFECTS.fullmatch(name) is not None
    if after == ".":
        return name.startswith(("dbms_", "utl_"))
    return before == "." and _AS_FIELD.fullmatch(name) is not None


def only_makes_rows(name: str) -> bool:
    return _ROW_MAKERS.fullmatch(name.replace("_", "")) is not None
