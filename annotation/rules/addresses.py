"""Which hosts a webhook may reach: public ones, and those that the site's admin has listed."""

import re
from collections.abc import Iterable
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from socket import inet_aton

from refusals import Refusal

Address = IPv4Address | IPv6Address

SETTING = "CHAINMARK_WEBHOOK_ALLOWED_HOSTS"
HOST_NAME = re.compile(r"([a-z0-9_-]{1,63}\.)*[a-z0-9_-]{1,63}\.?")

_GLOBAL_UNICAST, _NAT64 = ip_network("2000::/3"), ip_network("64:ff9b::/96")
# Each of these passes `is_global` in some release of Python.
_NOT_PUBLIC = [
    ip_network("192.0.0.0/24"),  # Protocols' own addresses.
    ip_network("192.88.99.0/24"),  # 6to4's relays.
    ip_network("168.63.129.16/32"),  # Azure's host, as its machines see it.
    ip_network("224.0.0.0/4"),  # Multicast.
    ip_network("2001::/23"),  # Protocols' own addresses, and Teredo's tunnels to IPv4.
    ip_network("2002::/16"),  # 6to4's tunnels to IPv4.
    ip_network("3fff::/20"),  # Documentation.
]


def check_reachable(host: str, addresses: Iterable[str], allowed: Iterable[str]) -> None:
    """Refuse a host unless each of its addresses is public or allowed."""
    private = [each for each in map(_destination, addresses) if not _is_public(each)]
    if not private:
        return
    names, networks = set(), []
    for entry in filter(None, (each.strip().lower() for each in allowed)):
        try:
            networks.append(ip_network(entry, strict=False))
        except ValueError:
            if not HOST_NAME.fullmatch(entry):
                raise Refusal(
                    f"{SETTING} holds “{entry}”, which is no host name, address or network."
                ) from None
            names.add(entry.removesuffix("."))
    is_listed = all(any(each in network for network in networks) for each in private)
    if not (is_listed or host.removesuffix(".") in names):
        # It names no address, which would tell of the site's own network.
        raise Refusal(f"{host} is not a public address. A site admin can list it in {SETTING}.")


def spelled_addresses(host: str) -> list[str]:
    """The address that a host stands for with no look-up, if it does: 127.0.0.1 for `0x7f.1`."""
    if host.removesuffix(".").rpartition(".")[2] == "localhost":
        return ["127.0.0.1"]
    with suppress(ValueError):
        return [str(ip_address(host))]
    with suppress(OSError):
        return [str(IPv4Address(inet_aton(host)))]
    return []


def _destination(text: str) -> Address:
    """Some IPv6 addresses are only a way to reach an IPv4 one."""
    address = ip_address(text)
    if isinstance(address, IPv4Address):
        return address
    return IPv4Address(address.packed[-4:]) if address in _NAT64 else address.ipv4_mapped or address


def _is_public(address: Address) -> bool:
    if address.version == 6 and address not in _GLOBAL_UNICAST:
        return False
    return address.is_global and not any(address in network for network in _NOT_PUBLIC)
