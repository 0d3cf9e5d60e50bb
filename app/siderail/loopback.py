"""Tells this machine from the rest of the network."""

from ipaddress import ip_address


def is_loopback(host: str) -> bool:
    host = host.lower().removesuffix(".")
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
