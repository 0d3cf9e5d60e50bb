import pytest

from tests.support.policies import check, policy, refusal


def guard(**options):
    return policy({"type": "path", "fields": ["path"], **options})


APP = guard(within=["/srv/app/", "/tmp/out"], deny=["**/.env*", "!.env.example", "*.{pem,key}", "**/.git/**"])


def run(rules, path, **fields):
    return check(rules, {"path": path}, "tool_call", **fields)


@pytest.mark.parametrize(
    "path",
    [
        "/srv/app", "/srv/app/", "/srv//app/./a/../b", "/tmp/out/a", "src/a.py", ".", "../app/a",
        "file:///srv/app/a%20b", "/srv/app/a..b/...", "/srv/app/environment.py", "/srv/app/.env.example",
        "/srv/app/.github/a", "/srv/app/100%.txt", "routes/$id.tsx", "a~", "/srv/app/é/日本", "src\\a.py",
        ["a", "/srv/app/b"], [],
    ],
    ids=str,
)  # fmt: skip
def test_inside(path):
    assert run(APP, path).reason is None


@pytest.mark.parametrize(
    "path",
    [
        "/srv/app-old/a", "/srv/app/..", "/srv/APP/a", "../b", "a/../../b", "//etc/a", " /etc/a", "~", "~/a", "~root/a",
        "$HOME/a", "${PWD}/../a", "/srv/app/..\\..\\a", "/srv/app\\a", "C:\\a", "\\\\host\\a", "/srv/app/%2e%2e/a",
        "/srv/app/%252e%252e%252fa", "/srv/app/．．/a", "file:///etc/a", "FILE:/etc/a", "file://host/srv/app/a",
        "https://example.com/a", "/srv/app/a\0.txt", "a%00", "a\n/etc/b", ".env", "/srv/app/a/.ENV.local", ".env/.",
        ".git", ".git/config", "a.PEM", "a.key.", "a.key::$DATA", ".env.example/../.env", "", "a" * 5000, 5, None,
        ["a", "/b"], ["a", 5],
    ],
    ids=lambda path: repr(path)[:40],
)  # fmt: skip
def test_outside_or_denied(path):
    assert not run(APP, path).allowed


def test_a_workspace_that_the_policy_does_not_know():
    rules = guard(within=["."], workspace="context.?cwd.orValue('.')")
    assert [run(rules, path).allowed for path in ("a/b", "../here/a", "/w/a")] == [True, False, False]
    known = {"context": {"cwd": "/w"}}
    assert [run(rules, path, **known).allowed for path in ("a/b", "../a", "/w/a", "/a")] == [True, False, True, False]
    assert run(rules, "a", context={"cwd": 5}).degraded


def test_windows_folders():
    rules = guard(within=["C:\\Work"])
    paths = ["c:/work/a", "src\\A", "file:///C:/Work/a", "C:\\Work\\..\\a", "D:\\Work", "\\a"]
    assert [run(rules, path).allowed for path in paths] == [True] * 3 + [False] * 3


def test_deny_alone():
    rules = guard(deny=["/etc/**", "~/.ssh"])
    assert run(rules, "/srv/etc/a").allowed
    for path in "/etc", "../../etc/heron", "~/.ssh/heron", "/home/heron/.ssh/a", "~heron/.ssh":
        assert "heron" not in run(rules, path).reason


def test_unreadable_arguments_are_errors():
    for payload in {}, '{"path": "a", "path": "/b"}', '{"path": "a"', '{"path": 5}':
        assert check(APP, payload, "tool_call").degraded


def test_refused_at_load():
    assert "`within`, `deny` or both" in refusal({"type": "path"})
    assert "not globs" in refusal({"type": "path", "within": ["/srv/**"]})
