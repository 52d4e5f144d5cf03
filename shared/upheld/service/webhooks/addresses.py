"""Where a webhook may go. A private address would let a customer reach the operator's network."""

import re
import socket
from collections.abc import Callable, Collection
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

import httpx2

from upheld.errors import InputError

Resolver = Callable[[str], list[str]]

_HOST = re.compile(rb"[\w.:-]+")
_GLOBAL_UNICAST = ip_network("2000::/3")
# These pass for global, and reach an IPv4 address of the sender's choice: 6to4, Teredo and the 6to4 relay.
_TUNNELS = (ip_network("2002::/16"), ip_network("2001::/32"), ip_network("192.88.99.0/24"))


def resolve(host: str) -> list[str]:
    """The addresses of a host, best first. Raises OSError if it has none."""
    return list(dict.fromkeys(str(info[4][0]) for info in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)))


def parse(url: str) -> httpx2.URL:
    try:
        parsed = httpx2.URL(url)
        sound = (
            parsed.scheme in ("http", "https")
            and _HOST.fullmatch(parsed.raw_host)
            and (parsed.port is None or 0 < parsed.port < 2**16)
        )
        parsed.raw_host.decode().encode("idna")
    except (httpx2.InvalidURL, UnicodeError):
        sound = False
    if not sound:
        raise InputError("url: expected http:// or https://, a host name and a valid port if any.")
    return parsed


def permitted(url: httpx2.URL, allowed_hosts: Collection[str], resolver: Resolver) -> list[str]:
    """Resolve the host once and give its addresses, or refuse it if any is private. Connect to these, not the name."""
    addresses = resolver(url.raw_host.decode())
    if url.host not in allowed_hosts and not all(is_public(ip_address(address)) for address in addresses):
        raise InputError(
            "url: the host has a private address. The operator can list it in UPHELD_WEBHOOK_ALLOWED_HOSTS."
        )
    return addresses


def is_public(address: IPv4Address | IPv6Address) -> bool:
    # NAT64, IPv4-mapped and site-local addresses all lie outside global unicast.
    if address.version == 6 and address not in _GLOBAL_UNICAST:
        return False
    return address.is_global and not address.is_multicast and not any(address in network for network in _TUNNELS)
