"""Where a server can listen, and the addresses under which others reach it."""

import ipaddress
import socket

import psutil

from mimlviz.core.errors import InputError

_WILDCARDS = {"0.0.0.0": (socket.AF_INET, "127.0.0.1"), "::": (socket.AF_INET6, "::1")}
_VIRTUAL = ("docker", "br-", "bridge", "veth", "virbr", "vm", "vbox", "virtualbox", "tun", "utun")


def free_port(host: str) -> int:
    try:
        family, _, _, _, address = socket.getaddrinfo(host, 0, type=socket.SOCK_STREAM)[0]
        with socket.create_server(address, family=family) as probe:
            return int(probe.getsockname()[1])
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot listen on {host!r}. Give one of this machine's addresses, or 0.0.0.0 for all of them."
        ) from error


def urls(host: str, port: int) -> list[str]:
    """For a wildcard, one for each network that the machine is on, the likeliest first."""
    hosts = [host]
    if host in _WILDCARDS:
        family, loopback = _WILDCARDS[host]
        hosts = _own_addresses(family) or [loopback]
    return [f"http://[{name}]:{port}" if ":" in name else f"http://{name}:{port}" for name in hosts]


def _own_addresses(family: int) -> list[str]:
    up = {name for name, status in psutil.net_if_stats().items() if status.isup}
    cards = sorted(psutil.net_if_addrs().items(), key=lambda card: card[0].lower().startswith(_VIRTUAL))
    found = [
        ipaddress.ip_address(entry.address)
        for name, entries in cards
        for entry in entries
        if name in up and entry.family == family
    ]
    return [str(address) for address in found if not (address.is_loopback or address.is_link_local)]
