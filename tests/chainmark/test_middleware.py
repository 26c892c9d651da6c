import pytest


@pytest.mark.parametrize("url", ["/accounts/login/", "/no-such-page/"])
def test_pages_allow_no_inline_code_no_other_host_and_no_framing(client, db, url):
    policy = client.get(url)["Content-Security-Policy"]
    sources = {name: rest for name, *rest in map(str.split, policy.split(";"))}
    assert sources["script-src"] == sources["style-src"] == ["'self'"]
    assert sources["default-src"] == sources["frame-ancestors"] == ["'none'"]
