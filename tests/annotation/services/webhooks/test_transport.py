import ssl
import threading
from datetime import datetime

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from annotation.services.webhooks import transport
from annotation.services.webhooks.transport import MAX_REPLY_BYTES, Reply, check_url, post
from refusals import Refusal
from tests.processes import free_ports
from tests.webhooks import receiving, replying

NOT_PUBLIC = "is not a public address"


@pytest.fixture
def short_deadline(monkeypatch):
    monkeypatch.setattr(transport, "DEADLINE_SECONDS", 0.5)


@pytest.mark.parametrize(
    "addresses",
    [["127.0.0.1"], ["11.0.0.1", "10.0.0.1"], ["::ffff:192.168.0.1"], ["64:ff9b::100.64.0.1"]],
)
def test_a_name_with_any_private_address_is_refused_before_connecting(network, addresses):
    network.names["hooks.test"] = addresses
    with pytest.raises(Refusal, match=f"^hooks.test {NOT_PUBLIC}") as refusal:
        post("https://hooks.test/", b"{}", {})
    assert addresses[-1] not in str(refusal.value)


def test_a_private_address_is_refused_when_it_is_typed_with_no_look_up(network):
    for host in ["localhost", "127.1", "0x7f000001", "[::1]", "[::ffff:a00:1]", "１０。0。0。1"]:
        with pytest.raises(Refusal, match=NOT_PUBLIC):
            check_url(f"http://{host}/")
    check_url("https://Bücher.test:8443/é?key=1")
    assert network.asked == []


def test_what_is_no_plain_url_is_refused():
    for url in [
        *("", "hooks.test", "ftp://hooks.test/", "file:///a", "http:///a", "http://[::1"),
        *("http://a:b@hooks.test/", "http://a.test\\@b.test/", "http://[fe80::1%25lo]/"),
        *("http://hooks.test:0/", "http://hooks.test:99999/", "http://a..test/", "http://a;b/"),
        *("http://hooks.test/a b", "http://hooks.test/\r\nA:b", "http://hooks.test/\ud800"),
    ]:
        with pytest.raises(Refusal, match="whole URL"):
            check_url(url)


def test_a_name_is_looked_up_once_for_each_attempt_and_checked_each_time(network, receiver):
    network.names["hooks.test"] = ["127.0.0.1"]
    url = f"http://hooks.test:{receiver.server_port}/é?to=%20#part"
    assert post(url, b"{}", {}) == Reply(204)
    [got] = receiver.got
    assert (got.path, got.headers["Host"]) == ("/%C3%A9?to=%20", url.split("/")[2])
    assert network.asked == ["hooks.test"]

    network.names["hooks.test"] = ["10.0.0.1"]
    with pytest.raises(Refusal, match=NOT_PUBLIC):
        post(url, b"{}", {})


def test_neither_a_proxy_nor_a_redirect_leads_elsewhere(receiver, monkeypatch):
    with receiving() as elsewhere:
        for name in ("http_proxy", "HTTP_PROXY", "all_proxy"):
            monkeypatch.setenv(name, elsewhere.url)
        monkeypatch.setenv("no_proxy", "")
        receiver.reply = replying(307, Location=elsewhere.url)
        assert post(receiver.url, b"{}", {}).status == 307
    assert (len(receiver.got), elsewhere.got) == (1, [])


@pytest.mark.parametrize("start", [b"", b"HTTP/1.1 200 OK\r\nDrip: "])
def test_a_reply_that_drips_meets_the_deadline(receiver, short_deadline, start):
    def drip(request):
        request.wfile.write(start)
        while not receiver.closing.wait(0.02):
            request.wfile.write(b"a")

    receiver.reply = drip
    with pytest.raises(Refusal, match="no reply within"):
        post(receiver.url, b"{}", {})


def test_a_look_up_that_hangs_meets_the_deadline(short_deadline):
    over = threading.Event()
    transport.socket.getaddrinfo = lambda *_, **__: over.wait()
    with pytest.raises(Refusal, match="no reply within"):
        post("https://hooks.test/", b"{}", {})
    over.set()


def test_only_the_start_of_an_endless_reply_is_read(receiver):
    def flood(request):
        replying(500)(request)
        while not receiver.closing.is_set():
            request.wfile.write(b"\xff\0" + b"a" * 4000)

    receiver.reply = flood
    assert post(receiver.url, b"{}", {}) == Reply(500, "\ufffd" + "a" * (MAX_REPLY_BYTES - 2))


def test_each_failure_to_get_a_reply_is_explained(network, receiver):
    [closed] = free_ports(1)
    network.open.add(closed)
    receiver.reply = lambda request: request.wfile.write(b"Hello.\r\n")
    for url, reason in [
        ("http://hooks.test/", "The name hooks.test was not found"),
        (f"http://127.0.0.1:{closed}/", "Connection refused"),
        (receiver.url, "no HTTP reply came"),
    ]:
        with pytest.raises(Refusal, match=reason):
            post(url, b"{}", {})


@pytest.fixture
def certificate(tmp_path):
    """For hooks.test, signed by itself, in one file with its key."""
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=Test")
    valid = datetime(2020, 1, 1), datetime(2120, 1, 1)
    signed = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, *valid)
        .add_extension(x509.SubjectAlternativeName([x509.DNSName("hooks.test")]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    private = key.private_bytes(
        pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    (file := tmp_path / "hooks.pem").write_bytes(signed.public_bytes(pem) + private)
    yield file
    transport._tls.cache_clear()


def test_a_certificate_must_be_trusted_and_for_the_name(
    network, settings, certificate, monkeypatch
):
    settings.WEBHOOK_ALLOWED_HOSTS = ["hooks.test", "other.test"]
    network.names = dict.fromkeys(settings.WEBHOOK_ALLOWED_HOSTS, ("127.0.0.1",))
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate)
    with receiving(tls) as receiver:
        network.open.add(port := receiver.server_port)
        with pytest.raises(Refusal, match=r"certificate was refused: self.signed"):
            post(f"https://hooks.test:{port}/", b"{}", {})
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        transport._tls.cache_clear()
        with pytest.raises(Refusal, match="certificate was refused: Hostname mismatch"):
            post(f"https://other.test:{port}/", b"{}", {})
        assert post(f"https://hooks.test:{port}/", b"{}", {}).is_success

        monkeypatch.setattr(transport, "DEADLINE_SECONDS", 0.5)
        receiver.reply = lambda request: receiver.closing.wait()
        with pytest.raises(Refusal, match="no reply within"):
            post(f"https://hooks.test:{port}/", b"{}", {})
