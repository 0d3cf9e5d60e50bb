from hypothesis import given
from hypothesis import strategies as st

from siderail.server.console.ring import Ring, newest


@given(st.lists(st.text("ab", min_size=1, max_size=20)))
def test_it_keeps_the_latest_whole_lines(texts):
    ring, lines = Ring("test", 64, None), [text.encode() for text in texts]
    for line in lines:
        ring.add(line + b"\n")
    kept = list(newest(ring.own(64)))
    assert kept == lines[::-1][: len(kept)]
    assert len(kept) == len(lines) or len(ring.own(64)) >= 64 - 21
    assert list(newest(ring.own(64), b"ab")) == [line for line in kept if b"ab" in line]


def test_workers_read_one_another_and_a_successor_takes_over_a_file(tmp_path):
    first, second = Ring("test", 64, tmp_path), Ring("test", 64, tmp_path)
    first.add(b"one\n")
    second.add(b"two\n")
    first._file.close()
    del first
    Ring("test", 64, tmp_path).add(b"three\n")
    assert sorted(second.everyones(64)) == [b"one\nthree\n", b"two\n"]
