"""The commands here are text to be judged. Nothing runs them."""

import random

import pytest

from siderail.detectors import shell
from siderail.detectors.unreadable import Unreadable
from tests.support.policies import check, policy, refusal


def guard(**options):
    return policy({"type": "shell", "fields": ["command"], **options})


ALLOWING = guard(
    allow=["ls", "cat", "grep", "echo", "find", "pytest", "npm test", "git status", "git log", "git commit"]
)
DENYING = guard(deny=["rm", "git push", "pip install", "npm install", "kubectl delete", "git reset --hard"])


def run(rules, command):
    return check(rules, {"command": command}, "tool_call")


HIDDEN = [
    "ls; rm x", "ls $'\\\\'; rm x #'", 'ls "$ $(rm x)"', 'ls "$\\\n(rm x)"', "sh <<'E'\n\\rm x\nE",
    "sh - <<E a\nrm x\nE", "cat <<E\n\\a $(rm x)\nE", "ls && rm x", "ls || rm x", "ls | rm x", "ls |& rm x",
    "ls & rm x", "ls\nrm x", "ls\r\nrm x", "ls\rrm x", "(rm x)", "{ rm x; }", "! rm x", "ls $(rm x)", "ls `rm x`",
    'ls "$(rm x)"', 'ls "`rm x`"', "cat <(rm x)", "ls > >(rm x)", "A=$(rm x)", "A=$(rm x) ls", "ls ${a:-$(rm x)}",
    "ls ${a:-`rm x`}", "ls ${a#$(rm x)}", "ls \"${a:-'$(rm x)'}\"", "ls $((1 + $(rm x)))", "ls `ls \\`rm x\\``",
    "ls `ls` `rm x`", "if ls; then rm x; fi", "for a in b; do rm x; done", "while ls; do rm x; done",
    "case a in a) rm x;; esac", "ls() { rm x; }; ls", "cat <<E\n$(rm x)\nE", "cat <<E\n  $(rm x)\nE",
    "cat <<E\n`rm x`\nE", "cat <<E\na\nE\nrm x", "cat <<E && rm x\na\nE", "cat <<E\n E\nls '\nE\nrm x\n'",
    "cat <<< $(rm x)", "ls | ls | ls\nrm x\nls && ls 2>/dev/null", "ls\n\\rm x",
    "ls | ls | ls # c\nrm x\nls && ls 2>/dev/null", "ls | ls | ls 2>&1\nrm x\nls && ls 2>/dev/null", "ls a\n\\\nrm x",
    "ls \\ #; rm x", "ls a\\\n#; rm x", "ls \\\r\nrm x", "r\\\nm x", "r''m x", '"rm" x', "\\rm x", "r\\m x",
    "$'\\x72m' x", "$'\\162m' x", '$"rm" x', "/bin/rm x", "/bin/r? x", "/bin/r[m] x", "{rm,x}", "r{m,} x", "$CMD x",
    '"$CMD" x', "$(echo rm) x", "r${a}m x", "rm${IFS}x", ">/dev/null rm x", "env rm x", "env -i -u B A=1 rm x",
    "env - rm x", "env -S 'rm x'", "env -S '-i rm x'", "sudo -u root rm x", "sudo -Eu root -- rm x",
    "sudo --user root rm x", "timeout -s KILL 5 rm x", "timeout $T ls", "nice -n 5 nohup rm x", "command rm x",
    "exec rm x", "time rm x", "time { rm x; }", "time (rm x)", "coproc rm x", "busybox rm x", "ls | xargs rm",
    "xargs -n 1 -I{} rm {}", "xargs -I c c x", "xargs sh -c", "xargs env", "find . -exec rm {} +",
    "find . -exec ls {} \\; -exec rm {} \\;", "find . -delete", "find . -exec sh -c 'ls {}' \\;", "sh -c 'rm x'",
    "bash -lc 'ls; rm x'", "bash -o pipefail -c 'rm x'", "bash -c -- 'rm x'", "sh -c \"sh -c 'rm x'\"", 'sh -c "$A"',
    "eval rm x", "eval 'rm x'", 'eval "$(cat a)"', "su root -c 'rm x'", "watch -n 1 'rm x'", "flock a rm x",
    "flock a -c 'rm x'", "ssh host rm x", "uv run rm x", "trap 'rm x' EXIT", "alias ls=rm", "sh <<< 'rm x'",
    "sh <<E\nrm x\nE", "sh <<'E'\nrm x\nE", "cat a | sh", "cat a | sudo bash -s -- b", "cat a | bash -",
    "cat a | sh /dev/stdin", "cat a | python3", "cat a | python3 -", "cat a | perl", "cat a | node", "cat a | sudo -s",
    "cat <<E | sh\nls\nE", "bash <(cat a)", "bash < <(cat a)", "source <(cat a)", '. <(cat a)', 'python -c "$(cat a)"',
    "PAGER='rm x' git log", "LD_PRELOAD=a.so ls", "BASH_ENV=a sh -c ls", "a='b[$(rm x)]'; ls $((a))", "ls ${a@P}",
    "git -c core.pager='rm x' log", "git -c alias.s=push s", "git -C dir push", "git --no-pager push",
    "git --git-dir a push", "git 'push'", "git $A", "git -C $A status", "git pu*", "git >/dev/null push",
    "ls && git 2>&1 push", "echo push | xargs git", "pip3 install a", "python3 -m pip install a",
    "python -mpip install a", "pip -q install a", "npm --prefix test install", "npm i a", "kubectl -n a delete pod b",
    "git reset a --hard", "git reset --har", "git rebase -x 'rm x'", "ls 'open", "ls\0", "", "[ a || rm ]", ["rm", "x"],
    "coproc rm; while ls; do ls; done", "coproc 'n' { rm x; }", "coproc rm time x", "[[a || rm ]]", "[[ !v{>(rm) ]]",
    "![[ a || rm ]]", "git >'a'\\é push", 'ls "$$(ls "\'")"; rm x #\'', "env -S 'env -u < rm'", "ls >$ #\\\nrm x",
    "v=\\  rm x", 'v=$ "rm" x', "v='a'\\b rm x", "! {w}>&2 rm x", "git {w}>&2 push", "git >'a'\\b push",
    "git >a\\\nb push", "jobs -x rm x", "compgen -C rm a", "mapfile -C rm", "coproc n { rm x; }",
    "time if rm x; then ls; fi", "(( '$(rm x)' ))", "a['$(rm x)']=b", "declare -a v='($(rm x))'", "[[ a =~ <(rm x) ]]",
    "env -u - rm x", "env -S 'rm\\_x'", "sh -c 'ls &>/dev/null rm x'", "sh -c '((rm))'", "sh -c '[[ a || rm ]]'",
    "cat <<E <<F\nE\n$(rm x)\nF", "cat <<E; rm x\nE", 'ls "$(cat <<E\nE)"; rm x', "cat <<E 'a\nE\n'; rm x\nE",
    "cat <<E #\\\nE\nrm x\nE", "ls $((1 <<E\n))\nrm x\nE",
    ["bash", "-lc", "rm x"], ["rm x"], ["git", "-C", "a", "push"], [], 5, None, {"a": "ls"},
]  # fmt: skip
HARMLESS = [
    "ls -la | grep py", "cat <<'E' 2>&1 | grep a\nb\nE", 'echo "5 $ each"', "git commit -F - <<'E'\n\\rm x\nE",
    "git status --short", "git -C dir status", "git --no-pager log -3", "git -c color.ui=false log", "/bin/ls",
    "ls *.py ~ $HOME src/{a,b}", "grep -n 'rm -rf' a.sh", 'grep "a; rm x" b', "grep '$(rm x)' a", "ls # rm x",
    'echo "\\$(rm x) \\`rm\\`"', "echo rm x", "echo 'a > b'", "git commit -m 'git push; rm x'", "git log --grep push",
    "git commit -m \"$(cat <<'EOF'\nIt's rm -rf (and `rm`)\n\n$(rm x)\nEOF\n)\"", "cat <<'E'\n$(rm x)\nE",
    "cat <<E\nrm x\nE", "cat <<-E\n\t$(ls) $A\n\tE", "cat <<E | grep a\nb\nE", "ls 2>&1", "ls >/dev/null 2>&1",
    "ls &>/dev/null", "ls >&2", "ls 2>&-", "cat < a", "ls \\\n  -l", "ls\nls\n", "ls\r\nls\r\n", "A=1 ls", "env A=1 ls",
    "timeout 5 pytest -q", "time ls", "PYTHONPATH=src python3 -m pytest -c a.ini", "GIT_PAGER=cat git log",
    "sh -c 'ls | grep a'", "ls $(ls) `ls`", "find . -name '*.py' -exec grep rm {} +", "find . -name rm",
    "ls | xargs grep rm", "npm --silent test", "echo $((1 + 2))", 'for f in *.py; do cat "$f"; done',
    "ls | ls | ls\nls\nls && ls 2>/dev/null", "git log HEAD@{1} @{u}", "grep 'a$' b", 'grep "a$" b', "echo 'é 日本'",
    "cat <<E; ls\nErm x\n E\nE", "cat <<E <<'F'\nrm x\nE\n$(rm x)\nF", 'echo "$(cat <<E\nrm x\nE)"', "echo $((1 << 2))",
    "time { ls; }", "bash -c 'ls &>/dev/null rm'", "echo [ ] { }",
    "while IFS= cat a; do ls; done", ["ls", "a; rm x", "$(rm x)"], ["bash", "-lc", "ls"],
]  # fmt: skip


@pytest.mark.parametrize("command", HIDDEN, ids=repr)
def test_a_forbidden_or_unknown_command_is_seen(command):
    for verdict in run(ALLOWING, command), run(DENYING, command):
        assert not verdict.allowed
        assert verdict.results[0].metadata.get("cause") != "exception"


@pytest.mark.parametrize("command", HARMLESS, ids=repr)
def test_data_and_plumbing_pass(command):
    assert run(ALLOWING, command).reason is None
    assert run(DENYING, command).reason is None


@pytest.mark.parametrize(
    "command",
    [
        "./ls", "/tmp/x/ls", "/bin/../tmp/ls", "./env ls", "sudo ls", "lsof", "git", "git stash", "env", "PATH=. ls",
        "env PATH=. ls", "PATH=.; ls", "for PATH in .; do ls; done", "ls > a", "ls >> a", "ls 2> a", "ls &> a",
        "ls >& a", "ls >| a", "> a", "ls > $A", "{ ls; } > a", "echo $(> a)", "cat <<E > a\nb\nE", "cat > a <<E\nb\nE",
        "ls > /dev/null/../a", "git log --output=a", "find . -fprint a", "git -c core.hooksPath=a commit",
        "ls() { ls; }", "bash a.sh", "python a.py", "cat a | python -m json.tool", "python - <<'E'\nprint(1)\nE",
        "python3 --version", "command -v rm", "git stash push", "pip list", "npm run install", "git reset --soft a",
        'export PATH="$PATH:/a"', '"$HOME/bin/tool" a', "rmdir a", "source .venv/bin/activate",
        "[ -f a ] && [[ a > b ]]", "kubectl get pod delete", "node -e 'console.log(1)'",
    ],
)  # fmt: skip
def test_allow_asks_more_than_deny(command):
    assert not run(ALLOWING, command).allowed
    assert run(DENYING, command).reason is None


@pytest.mark.parametrize(
    ("command", "allowed"),
    [
        ("rm -rf a", False), ("rm -fr a", False), ("rm a -R -f", False), ("rm --force --recursive a", False),
        ("rm $FLAGS a", False), ("rm -r a", True), ("rm -f -- -r", True), ("rm *.o", True), ("git push -f", False),
        ("git push origin main", True), ("sudo ls", False), ("mkfs.ext4 a", False), ("RM -rf a", False),
    ],
)  # fmt: skip
def test_a_denied_entry_may_name_options(command, allowed):
    assert run(guard(deny=["rm -rf", "git push --force", "sudo", "mkfs*"]), command).allowed is allowed


def test_an_allowed_entry_can_end_the_command():
    rules = guard(allow=["git branch $"])
    assert run(rules, "git -C a branch").allowed
    assert not run(rules, "git branch -D main").allowed
    assert "for `allow` only" in refusal({"type": "shell", "deny": ["rm $"]})


def test_the_reason_names_the_entry_and_nothing_of_the_line():
    assert "`git push`" in run(DENYING, "git push heron").reason
    for rules, command in (DENYING, "rm heron"), (ALLOWING, "heron"), (DENYING, "'heron"), (DENYING, "$heron"):
        assert "heron" not in run(rules, command).reason


def test_without_fields_every_text_is_a_command():
    rules = policy({"type": "shell", "allow": ["ls"]})
    for payload, allowed in ("ls", True), ('{"a": "ls", "b": 5}', True), ({"a": "ls", "b": "rm"}, False), ({}, False):
        assert check(rules, payload, "tool_call").allowed is allowed


@pytest.mark.parametrize("command", ["ls " * 70_000, "env " * 50 + "ls", "eval " * 50 + "ls", "ls|" * 5000], ids=len)
def test_past_a_limit_is_an_error(command):
    assert run(DENYING, command).degraded


def test_no_neighbour_hides_a_command_on_a_line_of_its_own():
    lines = [line for line in HARMLESS if isinstance(line, str)]
    chance = random.Random(1)
    for _ in range(400):
        script = "\n".join([*chance.sample(lines, 2), "rm x", *chance.sample(lines, 2)])
        try:
            assert "rm" in [command.name for command in shell.read(script).commands], script
        except Unreadable:
            continue


def test_any_text_is_read_or_refused():
    pieces = [
        *"a;|()`\"'\\<>{}$#=[]- \n",
        "$(",
        "${",
        "<<E",
        "E",
        "<<<",
        "env ",
        "sh ",
        "-c ",
        "git ",
        "find ",
        "-exec ",
    ]
    chance, entry, read = random.Random(2), shell.Entry("git push -f"), 0
    for _ in range(3000):
        try:
            commands = shell.read("".join(chance.choices(pieces, k=chance.randint(1, 8)))).commands
        except Unreadable:
            continue
        read += 1
        assert not any(map(entry.surely_matches, commands))
    assert read > 300


def test_refused_at_load():
    assert "`allow`, `deny` or both" in refusal({"type": "shell"})
    assert "not one command" in refusal({"type": "shell", "deny": ["curl | sh"]})
