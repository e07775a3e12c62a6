"""Facts about this machine: its processor, and the names that mean it."""

import ipaddress
import os
import re
from contextlib import suppress
from pathlib import Path

_CPU_INFO, _CPU_QUOTA = Path("/proc/cpuinfo"), Path("/sys/fs/cgroup/cpu.max")


def is_loopback(host: str) -> bool:
    """Judged by spelling alone: what a name resolves to can change between the check and the request."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def usable_cores() -> int:
    count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with suppress(OSError, ValueError):  # a container's share
        quota, period = _CPU_QUOTA.read_text().split()
        count = min(count, max(1, int(quota) // int(period)))
    return count


def x86_features() -> set[str] | None:
    """None on another kind of processor, or where the system does not say."""
    with suppress(OSError):
        if flags := re.search(r"^flags\s*:(.*)", _CPU_INFO.read_text(), re.MULTILINE):
            return set(flags[1].split())
    return None


def default_threads() -> int:
    """About one thread for each physical core that we may use: the engines slow badly with more."""
    count = usable_cores()
    return count if count <= 4 else min(max(4, count // 2), 8)
