"""Lines from a grammar of bash, and what real bash runs for each.

Every program in the grammar is a stub that notes its call, or a wrapper that can reach nothing but those stubs.
Lines hold no slash, home folder or `cd`, so they can name nothing outside their scratch folder.
"""

import os
import re
import shlex
import subprocess

from siderail.detectors.shell.words import UNKNOWN
from tests.support.programs import need

STUBS = ("aa", "bb", "cc", "dd")
_WRAPPERS = ("bash", "sh", "env", "xargs", "timeout", "nice", "nohup", "find", "stdbuf")

GRAMMAR = {
    "line": [
        *["‹command›"] * 8, "‹line›; ‹line›", "‹line› && ‹line›", "! ‹simple› || ‹line›", "‹command› | ‹command›",
        "‹line›\n‹line›", "‹command› & ‹line›", "‹command› |& ‹command›", "‹line› &&\n‹line›",
        "‹command› |\n‹command›", "‹simple› # ‹word›\n‹line›", "‹simple› #\\\n‹line›", "‹heredoc›\n‹line›", "‹heredoc›",
    ],
    "command": [
        *["‹simple›"] * 24, "(‹line›\n)", "( ‹simple› )", "{ ‹line›\n}", "{ ‹simple›; } ‹redirect›",
        "if ‹line›\nthen ‹line›\nfi", "if ! aa; then :; elif ‹simple›; then ‹simple›; fi",
        "for v in ‹word›; do ‹line›\ndone", "for ((i=0; i<1; i++)); do ‹simple›; done",
        "while ‹simple›; do break; done", "until ‹simple›; do break; done", "case ‹word› in *) ‹line›\n;; esac",
        "case a in ‹word›) ‹simple›;& (a|b) ‹simple›;; esac", "[[ ‹word› == ‹word› ]]", "[[ a =~ ‹word› ]]",
        "[[ -z a || ‹name› ]]", "(( ‹name› ))", "[[ -n ‹word› && ‹word› -eq 1 ]]", "[ -n ‹word› ]",
        "[ ‹word› = ‹word› ]", "[[ -v ‹word› ]]", "(( ‹sum› ))", "v=‹word›", "v=(‹word› ‹word›)", "v[‹sum›]=‹word›",
        "v=([‹sum›]=a)", "export v=‹word›", "declare -i v=‹word›", "declare -a v=‹word›", "let ‹word›", "unset ‹word›",
        "read v <<< ‹word›", "printf -v v ‹word›", "time ‹command›", "time -p ‹simple›", "! ‹simple›",
        "coproc ‹simple›", "coproc n { ‹simple›; }", "{ f() { ‹name›; }; f; }", "{ function f { ‹name›; }; f; }",
        "eval ‹'line›", 'eval ‹"line›', "eval ‹simple›", "bash -c ‹'line›", 'bash -ec ‹"line›', "sh -c ‹'line›",
        "bash <<< ‹'line›", "echo ‹'line› | bash", "trap ‹'line› EXIT", "trap -- ‹'line› EXIT",
        "mapfile -c 1 -C ‹name› <<< a", "compgen -C ‹name› a", "compgen -W ‹word› a", "jobs -x ‹simple›",
        "echo a | xargs ‹wrapped›", "echo a | xargs -I % ‹wrapped›", "echo ‹name› | xargs -n1 env",
        "find . -maxdepth 0 -exec ‹wrapped› \\;", "env -S ‹'wrapped›", "{ v=‹name›; $v; }", "{ v=‹word›; : $((v)); }",
        "{ v=‹word›; : ${!v}; }", "source <(echo ‹name›)",
    ],
    "simple": [
        *["‹name›", "‹name› ‹word›"] * 3, "‹name› ‹word› ‹word›", "v=‹word› ‹name›", "‹name› ‹redirect›",
        "‹redirect› ‹name›", "‹name› ‹redirect› ‹word›", "‹name› \\\n ‹word›", "‹wrapped›", "command ‹wrapped›",
        "builtin command -- ‹name›", "exec ‹wrapped›", "exec -a b ‹name›", ": ‹word›", "echo ‹word›‹word›",
    ],
    "wrapped": [
        *["‹name› ‹word›"] * 5, "env ‹wrapped›", "env -u a v=1 ‹wrapped›", "env -- ‹wrapped›", "env -u - ‹wrapped›",
        "nice -n 1 ‹wrapped›", "nice -1 ‹wrapped›", "timeout -k 9 60 ‹wrapped›", "timeout --sig TERM -- 60 ‹wrapped›",
        "nohup ‹wrapped›", "stdbuf -oL ‹wrapped›", "sh -c ‹'simple›",
    ],
    "name": [*STUBS * 6, "a\\a", "'b'b", '"cc"', "d''d", "$'\\x61a'", "b\\\nb", "\\cc", '$"dd"', "$'\\142\\142'"],
    "word": [
        *["a", "-b", "bb", "1"] * 4, "'‹text›'", '"‹text›"', "$'‹text›'", "‹expansion›", "‹expansion›", '"‹expansion›"',
        '"‹text›‹expansion›‹text›"', "‹word›‹word›", "<(‹simple›)", ">(‹simple›)", "{a,‹word›}", "a#b", "\\;", "\\'",
        '\\"', "\\ ", "\\\\", "$", "*", "a=b", "é", "''", "{}", "]", "\\#", "'v[$(‹name›)]'", "'$(‹name›)'",
        "'($(‹name›))'",
    ],
    "expansion": [
        "$(‹line›\n)", "$(‹simple›)", "$( (‹simple›) )", "$((‹simple›) )", "`‹`simple›`", "$v", "${v}", "$#", "$$",
        "${u:-‹word›}", "${u-‹word›}", "${HAS:+‹word›}", "${HAS#‹word›}", "${HAS%%‹word›}", "${HAS:‹sum›:0}",
        "${v[‹sum›]}", "${#v}", "$((‹sum›))", "$[‹sum›]", "$(‹heredoc›\n)", "$(case a in a) ‹simple›;; esac)",
    ],
    "sum": ["1", "u + 1", "1 < 2", "1 << 2", "‹expansion› + 1", "v[‹expansion›]", "'‹expansion›'", '"‹expansion›"'],
    "text": ["", "a", " ", "; bb", "#", "\\", "\\\\", "\n", ")", "}", "$", "'", '"', "‹expansion›", "‹text›‹text›"],
    "redirect": [
        "2>&1", ">&2", "> out", "> 'o'‹word›", ">> out", "&> out", "<> out", "< in", "<<< ‹word›", "3>&-", "{w}>&2",
        "< <(aa)",
    ],
    "heredoc": [
        "‹name› <<E\n‹body›\nE", "‹name› <<'E'\n‹body›\nE", '‹name› <<"E" ‹word›\n‹body›\nE', "‹name› <<\\E\n‹body›\nE",
        "‹name› <<-E\n\t‹body›\n\tE", "‹name› <<E | ‹simple›\n‹body›\nE", "‹name› <<E && ‹simple›\n‹body›\nE",
        "‹name› <<E; ‹simple›\n‹body›\nE", "‹name› <<E ‹redirect›\n‹body›\nE", "bash <<'E'\n‹line›\nE",
        "bash <<E\n‹line›\nE", "‹name› <<E <<F\n‹body›\nE\n‹body›\nF",
    ],
    "body": ["‹text›", "‹simple›", "‹expansion›", " E", "E a", "‹body›\n‹body›"],
}  # fmt: skip


def unseen(calls, effects):
    """The calls that are none of the commands that were read from the line."""

    def pattern(word):
        return (
            ".*"
            if word.splits or word.is_glob
            else ".*".join(map(re.escape, word.text.replace("./" + UNKNOWN, UNKNOWN).split(UNKNOWN)))
        )

    seen = [re.compile(" ?".join(map(pattern, command.words)) + " ?", re.DOTALL) for command in effects.commands]
    return {call for call in calls if not any(command.fullmatch(call) for command in seen)}


class Bash:
    def __init__(self, folder):
        self._programs, self._work, self._log = folder / "bin", folder / "work", folder / "log"
        self._programs.mkdir()
        self._work.mkdir()
        for name in STUBS:
            note = f'printf "%s\\0" "{name} $*" >> {shlex.quote(str(self._log))}'
            (self._programs / name).write_text(f"#!{need('sh')}\n{note}\n")
            (self._programs / name).chmod(0o700)
        for name in _WRAPPERS:
            (self._programs / name).symlink_to(need(name))

    def run(self, line):
        """The stubs that ran with their arguments, and whether a file was written."""
        assert not re.search(r"/|(?<! =)~|\bcd\b", line)
        for file in self._work.iterdir():
            file.unlink()
        (self._work / "in").touch()
        self._log.write_text("")
        # Whatever runs in the background holds this pipe too, and so is waited for.
        done, held = os.pipe()
        with os.fdopen(done) as end:
            quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
            options = {
                "cwd": self._work,
                "env": {"PATH": str(self._programs), "TMPDIR": str(self._work), "HAS": "a"},
                "pass_fds": [held],
                **quiet,
            }
            subprocess.run([need("bash"), "--norc", "-c", line], **options, timeout=60, check=False)
            os.close(held)
            end.read()
        return {*self._log.read_text(errors="replace").split("\0")[:-1]}, len(list(self._work.iterdir())) > 1
