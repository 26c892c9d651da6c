import pytest

from annotation.rules.addresses import check_reachable, spelled_addresses
from refusals import Refusal

PUBLIC = ["11.0.0.1", "100.128.0.1", "172.32.0.1", "2a00::1", "::ffff:11.0.0.1", "64:ff9b::b00:1"]
PRIVATE = [
    *("0.0.0.0", "10.0.0.1", "127.0.0.2", "172.16.0.1", "192.168.1.1", "169.254.0.1"),
    *("100.64.0.1", "192.0.0.100", "192.88.99.1", "198.18.0.1", "203.0.113.1", "224.0.1.1"),
    *("240.0.0.1", "255.255.255.255", "::", "::1", "fe80::1%lo", "fec0::1", "fd12::1", "ff0e::1"),
    *("::ffff:10.0.0.1", "::ffff:100.64.0.1", "::10.0.0.1", "::ffff:0:10.0.0.1"),
    *("64:ff9b::10.0.0.1", "64:ff9b:1::b00:1", "2002:a00:1::1", "2001:0:b00:1::1", "2001:db8::1"),
]


def passes(addresses, allowed=(), host="hooks.test"):
    try:
        check_reachable(host, addresses, allowed)
    except Refusal:
        return False
    return True


def test_only_public_addresses_pass():
    assert [each for each in PUBLIC + PRIVATE if passes([each])] == PUBLIC
    assert not passes([*PUBLIC, "10.0.0.1"])


def test_an_admin_lists_names_addresses_and_networks():
    allowed = [" 10.1.0.0/16", "127.0.0.1", "fd12::/16", "CI.internal", ""]
    assert passes(["10.1.2.3", "::ffff:10.1.2.3", "127.0.0.1", "fd12::1", *PUBLIC], allowed)
    assert not passes(["10.1.2.3", "10.2.0.1"], allowed)
    hosts = ["ci.internal", "ci.internal.", "a.ci.internal", "ci.internal.test"]
    assert [host for host in hosts if passes(["10.2.0.1"], allowed, host)] == hosts[:2]


@pytest.mark.parametrize("entry", ["10.0.0.0/33", "ci.internal:8080", "http://ci", "*"])
def test_an_entry_that_cannot_be_read_is_named_and_allows_nothing(entry):
    with pytest.raises(Refusal, match="no host name, address or network"):
        check_reachable("ci.internal", ["10.0.0.1"], [entry])


def test_every_spelling_of_an_address_is_read():
    for host in ["127.1", "2130706433", "0x7f.1", "0177.0.0.1", "localhost", "a.localhost."]:
        assert spelled_addresses(host) == ["127.0.0.1"], host
    assert spelled_addresses("127.0.0.1.test") == []
