import pickle
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from chainmark_client import ApiError, ChainmarkError, Client, ConnectionFailed, UnexpectedReply
from tests.client.fakes import HANG_UP, ME, refusal, reply, scripted_server

IN_DOUBT = {
    "503": refusal(503, "unavailable", Retry_After="3"),
    "502": reply("<h1>Bad Gateway</h1>", 502),
    "504": reply("<h1>Gateway Time-out</h1>", 504),
    "no reply": HANG_UP,
    "half a reply": reply({}, Content_Length=99),
}


@pytest.mark.parametrize("ending", ["", "/", "/api/v1/", " \n"])
def test_the_address_and_token_come_from_the_environment(server, monkeypatch, ending):
    monkeypatch.setenv("CHAINMARK_URL", f"{server.url}/team{ending}")
    monkeypatch.setenv("CHAINMARK_TOKEN", "cm_secret\n")
    with Client() as client:
        assert repr(client) == f"<Client {server.url}/team>"
    [seen] = server.seen
    assert (seen.path, seen.headers["Authorization"]) == ("/team/api/v1/me/", "Bearer cm_secret")


@pytest.mark.parametrize(
    ("url", "token", "complaint"),
    [
        ("", "secret", "CHAINMARK_URL"),
        ("http://{}", " ", "CHAINMARK_TOKEN"),
        ("{}", "secret", "address"),
        ("http://ada:secret@{}", "secret", "no user"),
        ("http://{}/?a=b", "secret", "query"),
        ("http://{}", "secret\nsecret", "Copy it again"),
        ("http://{}", "secret…", "Copy it again"),
    ],
)
def test_a_bad_address_or_token_is_refused_and_not_quoted(server, url, token, complaint):
    with pytest.raises(ValueError, match=complaint) as raised:
        Client(url.format(f"127.0.0.1:{server.server_port}"), token)
    assert "secret" not in str(raised.value)
    assert server.seen == []


def test_it_goes_through_the_proxy_that_the_environment_names(server, monkeypatch):
    monkeypatch.setenv("no_proxy", "")
    monkeypatch.setenv("http_proxy", server.url)
    with scripted_server() as behind:
        Client(behind.url, "cm_secret").close()
    assert [seen.path for seen in server.seen] == [f"{behind.url}/api/v1/me/"]


@pytest.mark.parametrize(
    ("answer", "quoted"),
    [
        (reply("<html><h1>Sign in</h1>\n<p>first</p>"), "200 OK, 'Sign in first'"),
        (reply({"status": "ok"}), '{"status": "ok"}'),
        (reply({"error": {"code": "no", "message": "Another API"}}, 404), "404 Not Found"),
        (reply("Bad Gateway", 502), "502"),
        (reply("", 301, Location="/elsewhere/?key=secret"), "redirect to http"),
    ],
)
def test_it_says_at_once_when_the_reply_is_not_chainmark_s(clock, answer, quoted):
    with scripted_server(answer) as other, pytest.raises(UnexpectedReply) as raised:
        Client(other.url, "cm_secret")
    assert f"{other.url}/api/v1/me/ is not from Chainmark's API" in raised.value.message
    assert quoted in raised.value.message
    assert "secret" not in raised.value.message
    assert (len(other.seen), clock.pauses) == (1, [])


def test_a_site_that_has_never_answered_is_not_waited_for(server, clock):
    server.replies[:] = [HANG_UP]
    with pytest.raises(ConnectionFailed, match=server.url):
        Client(server.url, "cm_secret")
    assert clock.pauses == []


@pytest.mark.parametrize("method", ["GET", "POST"])
def test_it_waits_out_the_rate_limit(server, connected, clock, method):
    server.replies += [refusal(429, "throttled", Retry_After="42"), reply({"id": 1})]
    assert connected.request(method, "things") == {"id": 1}
    assert clock.pauses == [42]


def test_a_throttled_upload_is_sent_whole_again(server, connected, tmp_path):
    (file := tmp_path / "rows.csv").write_text("question\nWhy?\n")
    server.replies += [refusal(429, "throttled"), reply({})]
    connected.upload("imports", file)
    assert [b"question\nWhy?\n" in seen.body for seen in server.seen] == [True, True]


def test_retry_after_may_be_a_date_or_nonsense(server, connected, clock):
    later = format_datetime(datetime.now(UTC) + timedelta(seconds=100), usegmt=True)
    server.replies += [reply("Down", 503, Retry_After=value) for value in ("-1", "0", later)]
    server.replies += [reply([])]
    assert connected.get("things") == []
    assert clock.pauses[:2] == [0.5, 1]
    assert 10 < clock.pauses[2] <= 100


def test_a_wait_beyond_retry_for_is_raised_at_once(server, connected, clock):
    server.replies += [refusal(429, "throttled", Retry_After="3600")]
    with pytest.raises(ApiError) as raised:
        connected.post("things")
    error = pickle.loads(pickle.dumps(raised.value))
    assert (str(error), error.code, error.retry_after) == ("Not now.", "throttled", 3600)
    assert (error.may_have_happened, clock.pauses) == (False, [])


@pytest.mark.parametrize("trouble", IN_DOUBT)
def test_a_read_is_tried_again(server, connected, trouble):
    server.replies += [IN_DOUBT[trouble], reply({"id": 1})]
    assert connected.get("things/1") == {"id": 1}


def test_a_read_is_given_up_after_retry_for(server, connected, clock):
    server.replies += [refusal(503, "unavailable")] * 20
    with pytest.raises(ApiError) as raised:
        connected.get("things")
    assert 100 < sum(clock.pauses) <= 120
    assert not raised.value.may_have_happened


@pytest.mark.parametrize("trouble", IN_DOUBT)
def test_a_write_that_may_have_happened_is_never_repeated(server, connected, trouble):
    methods = ["POST", "PUT", "PATCH", "DELETE"]
    for method in methods:
        server.replies += [IN_DOUBT[trouble]]
        with pytest.raises(ChainmarkError, match="may have been stored") as raised:
            connected.request(method, "things/1")
        assert raised.value.may_have_happened
    assert [seen.method for seen in server.seen] == methods


def test_a_write_that_never_left_is_sent_once_the_site_is_back(clock):
    with scripted_server(ME) as first:
        client = Client(first.url, "cm_secret")
    with client, ExitStack() as stack:
        restarted = scripted_server(reply({"id": 1}), port=first.server_port)
        clock.meanwhile = lambda: stack.enter_context(restarted)
        assert client.post("things") == {"id": 1}
    assert len(clock.pauses) == 1


def test_a_redirect_is_followed_only_for_a_download_and_without_credentials(
    server, connected, tmp_path
):
    with scripted_server(reply(b"weights")) as storage:
        server.replies += [reply("", 307, Location=f"{storage.url}/model.zip?signature=a%2Fb")] * 3
        for send in (connected.get, connected.post):
            with pytest.raises(UnexpectedReply, match="redirect"):
                send("runs")
        saved = connected.download("runs/1/download", tmp_path / "model.zip")
    assert saved.read_bytes() == b"weights"
    [seen] = storage.seen
    assert seen.path == "/model.zip?signature=a%2Fb"
    for name in ("Authorization", "X-Proxy-Key"):
        assert name in server.seen[-1].headers
        assert name not in seen.headers
