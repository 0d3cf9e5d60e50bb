import gzip
import http.client
import json
import re
import socket

import pytest

from tests.support.values import CARD, EMAIL, token


def test_a_check_masks_and_says_what_it_did(sidecar):
    verdict = sidecar.check(f"Card {CARD}, key {token()}")
    assert (verdict["decision"], verdict["payload"], verdict["modified"]) == (
        "allow",
        "Card [CARD], key [SECRET]",
        True,
    )
    assert verdict["results"][1]["findings"] == [{"kind": "card", "path": "", "start": 5, "end": 24}]


@pytest.mark.parametrize("path", ["/check/input", "/check/input/batch"])
@pytest.mark.parametrize(
    "payload", ["null", '""', "[10.50,1e-7,123456789012345678901234567890]", '"half \\ud83d"', "[" * 100 + "]" * 100]
)
def test_any_json_passes_through_exactly(sidecar, path, payload):
    body = f'{{"payload":{payload}}}'
    response = sidecar.http.post(path, content=f'{{"checks":[{body}]}}' if "batch" in path else body)
    assert f'"payload":{payload},"modified":false' in response.text


def test_a_batch_keeps_its_order(sidecar):
    checks = [{"payload": "forbidden"}, {"payload": EMAIL}, {"payload": "x", "policy": "broken"}]
    verdicts = sidecar.http.post("/check/input/batch", json={"checks": checks}).json()["verdicts"]
    assert [(verdict["payload"], verdict["degraded"]) for verdict in verdicts] == [
        (None, False),
        ("[EMAIL]", False),
        ("x", True),
    ]


@pytest.mark.parametrize("form", ["", "/batch", "/stream"])
@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ('{"payload": "private', 400, "Unterminated string"),
        ('{"payload": NaN}', 400, "NaN"),
        ('{"payload": {"private": 1, "private": 2}}', 400, "repeats a key"),
        ('{"payload": ' + "[" * 101 + "]" * 101 + "}", 400, "deeper than 100"),
        ('{"payload": "x", "sesion": "private"}', 422, "did you mean `session`"),
        ('{"payload": "x", "private": 1}', 422, "does not take"),
        ('{"payload": "x", "attempt": "private"}', 422, "attempt"),
        ('{"payload": "x", "context": ["private"]}', 422, "context"),
        ('{"payload": "x", "session": "\\ud83d"}', 422, "session"),
        ('{"tool": "private"}', 422, "payload is required"),
        ('"private"', 422, "JSON object"),
        ('{"payload": "x", "policy": "private"}', 404, "this sidecar has: broken, default"),
    ],
    ids=range(12),
)
def test_a_refusal_names_the_cause_and_quotes_nothing(sidecar, form, body, status, cause):
    response = sidecar.http.post(f"/check/input{form}", content=f'{{"checks": [{body}]}}' if form == "/batch" else body)
    assert (response.status_code, response.headers["content-type"]) == (status, "application/problem+json")
    assert cause in response.json()["detail"]
    assert "private" not in response.text


@pytest.mark.parametrize(
    ("method", "path", "status"),
    [
        ("POST", "/check/private", 404),
        ("POST", "/private", 404),
        ("GET", "/check/input", 405),
        ("POST", "/check/input/", 404),
    ],
)
def test_unknown_routes(sidecar, method, path, status):
    response = sidecar.http.request(method, path, json={"payload": "x"})
    assert response.json()["status"] == response.status_code == status
    assert "private" not in response.text


def test_a_body_over_the_limit_is_refused_with_or_without_a_length(sidecar):
    body = json.dumps({"payload": "a" * 10 * 2**20}).encode()
    for content in (body, iter([body])):
        assert sidecar.http.post("/check/input", content=content).status_code == 413
    assert sidecar.http.post("/check/input", json={"payload": [0] * 2**20}).status_code == 413
    assert sidecar.check("still here")["allowed"]


def test_a_head_without_end_is_cut_off(sidecar):
    with socket.create_connection(("127.0.0.1", sidecar.port), timeout=20) as link, pytest.raises(ConnectionError):
        link.sendall(b"POST /check/input HTTP/1.1\r\nx: " + b"a" * 20_000_000)


def test_large_bodies_follow_one_another_on_one_connection(sidecar):
    link = http.client.HTTPConnection("127.0.0.1", sidecar.port)
    for _ in range(3):
        link.request("POST", "/check/input", json.dumps({"payload": "a " * 100_000}), dict(sidecar.http.headers))
        assert json.load(link.getresponse())["allowed"]
    link.close()


def test_pipelined_requests_are_answered_in_order_and_the_last_closes(sidecar):
    def request(payload, connection):
        body = json.dumps({"payload": payload})
        head = f"Authorization: {sidecar.http.headers['authorization']}\r\nConnection: {connection}"
        return f"POST /check/input HTTP/1.1\r\n{head}\r\nContent-Length: {len(body)}\r\n\r\n{body}"

    with socket.create_connection(("127.0.0.1", sidecar.port), timeout=20) as link:
        link.sendall((request("one", "keep-alive") + request("two", "keep-alive") + request("three", "close")).encode())
        answers = link.makefile("rb").read().decode().split("HTTP/1.1 200 OK")[1:]
    assert [json.loads(answer.partition("\r\n\r\n")[2])["payload"] for answer in answers] == ["one", "two", "three"]


@pytest.mark.parametrize("framing", ["Content-Length: 16", "Transfer-Encoding: chunked"])
@pytest.mark.parametrize("together", [True, False])
def test_an_offer_of_http2_is_passed_over(sidecar, framing, together):
    offer = "Connection: Upgrade, HTTP2-Settings\r\nUpgrade: h2c\r\nHTTP2-Settings: AAEAAEAA"
    token = sidecar.http.headers["authorization"]
    head = f"POST /check/input HTTP/1.1\r\nAuthorization: {token}\r\n{offer}\r\n{framing}\r\n\r\n"
    body = '{"payload": "x"}' if "Length" in framing else '10\r\n{"payload": "x"}\r\n0\r\n\r\n'
    with socket.create_connection(("127.0.0.1", sidecar.port), timeout=20) as link:
        for _ in range(2):
            for piece in [head + body] if together else [head, body]:
                link.sendall(piece.encode())
                assert sidecar.is_ready()  # which gives it time to read the piece
            answer = http.client.HTTPResponse(link)
            answer.begin()
            assert json.loads(answer.read())["payload"] == "x"


@pytest.mark.parametrize("start", [b"CONNECT 127.0.0.1:1 HTTP/1.1\r\n\r\n", b"\x16\x03\x01\x02\x00"])
def test_what_is_not_a_plain_request_is_told_so(sidecar, start):
    with socket.create_connection(("127.0.0.1", sidecar.port), timeout=20) as link:
        link.sendall(start)
        answer = link.makefile("rb").read()
    assert answer.startswith(b"HTTP/1.1 400")
    assert answer.endswith(b"plain HTTP/1.1.")


@pytest.mark.parametrize("form", ["", "/batch", "/stream"])
def test_a_policy_in_the_query_is_refused_and_not_ignored(sidecar, form):
    body = {"checks": []} if form == "/batch" else {"payload": "x"}
    answer = sidecar.http.post(f"/check/input{form}?policy=strict", json=body)
    assert (answer.status_code, "in the body" in answer.text) == (422, True)


def test_a_compressed_body_is_named_as_the_cause(sidecar):
    body = gzip.compress(b'{"payload": "x"}')
    answer = sidecar.http.post("/check/input", content=body, headers={"Content-Encoding": "gzip"})
    assert (answer.status_code, "uncompressed" in answer.text) == (400, True)


@pytest.mark.parametrize("policy", ["default", "broken"])  # the second waits for a thread
def test_a_caller_that_has_finished_sending_still_gets_its_answer(sidecar, policy):
    body = json.dumps({"payload": "x", "policy": policy})
    head = f"Authorization: {sidecar.http.headers['authorization']}\r\nContent-Length: {len(body)}"
    for _ in range(5):
        with socket.create_connection(("127.0.0.1", sidecar.port), timeout=20) as link:
            link.sendall(f"POST /check/input HTTP/1.1\r\n{head}\r\n\r\n{body}".encode())
            link.shutdown(socket.SHUT_WR)
            answer = link.makefile("rb").read()  # up to the end of the connection
            assert json.loads(answer.partition(b"\r\n\r\n")[2])["payload"] == "x"


@pytest.mark.parametrize(
    ("body", "headers", "status"),
    [
        (f'{{"payload": "{EMAIL}"}}', {}, 200),
        ('{"payload": "x"}', {"Connection": "close"}, 200),
        ('{"payload": "x"}', {"Authorization": "Bearer wrong"}, 401),
        ('{"payload": "x"}', {"Authorization": "Bearer wrong", "Connection": "close"}, 401),
        ('{"payload": "x", "policy": "none"}', {}, 404),
        ("", {}, 400),
    ],
)
def test_a_small_check_is_answered_alike_with_a_length_and_in_chunks(sidecar, body, headers, status):
    def answer(content):
        response = sidecar.http.post("/check/input", content=content, headers=headers)
        head = {name: value for name, value in response.headers.items() if name != "content-length"}
        return response.status_code, head, response.json().get("payload"), response.json().get("detail")

    whole = answer(body)
    assert whole == answer(iter([body.encode()]))
    assert whole[0] == status


def test_a_small_check_may_arrive_in_pieces_or_expect_a_100(sidecar):
    token = sidecar.http.headers["authorization"]
    head = f"POST /check/input HTTP/1.1\r\nAuthorization: {token}\r\nContent-Length: 16\r\n"
    with socket.create_connection(("127.0.0.1", sidecar.port), timeout=20) as link:
        for expect in ("", "Expect: 100-continue\r\n", ""):
            link.sendall(f"{head}{expect}\r\n".encode())
            if expect:
                assert link.recv(100).startswith(b"HTTP/1.1 100")
            for piece in (b'{"payload"', b': "x"}'):
                assert sidecar.is_ready()  # which gives it time to read what came before
                link.sendall(piece)
            answer = http.client.HTTPResponse(link)
            answer.begin()
            assert json.loads(answer.read())["payload"] == "x"


def test_small_checks_and_other_requests_keep_their_order_on_one_connection(sidecar):
    def request(path, body, version="1.1"):
        head = f"Authorization: {sidecar.http.headers['authorization']}\r\nContent-Length: {len(body)}"
        return f"POST {path} HTTP/{version}\r\n{head}\r\n\r\n{body}"

    requests = [
        request("/check/input", '{"payload": "one", "policy": "slow"}'),
        request("/check/input", "{"),
        request("/check/input/batch", '{"checks": [{"payload": "two"}]}'),
        request("/check/input", '{"payload": "three"}', version="1.0"),
    ]
    with socket.create_connection(("127.0.0.1", sidecar.port), timeout=20) as link:
        link.sendall("".join(requests).encode())
        answers = link.makefile("rb").read().decode()
    assert re.findall(r'HTTP/1.1 (400)|"payload":"(\w+)"', answers) == [
        ("", "one"),
        ("400", ""),
        ("", "two"),
        ("", "three"),
    ]
