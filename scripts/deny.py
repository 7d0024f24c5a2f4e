"""Runs a command as on a machine that denies user namespaces, or Landlock too, as CI containers do.

deny.py namespaces[,landlock] COMMAND...
"""

import ctypes
import errno
import os
import platform
import struct
import sys

LOAD, IF_EQUAL, IF_SET, GIVE = 0x20, 0x15, 0x45, 0x06
ALLOW, FAIL = 0x7FFF0000, 0x50000
NUMBER_AT, FLAGS_AT = 0, 16
CLONE, CLONE3, LANDLOCK = {"x86_64": 56, "aarch64": 220}[platform.machine()], 435, 444
NEW_USER_NAMESPACE = 0x10000000
NO_NEW_PRIVILEGES, SECCOMP, FILTER = 38, 22, 2


def seccomp_filter(denied: list[str]) -> list[tuple[int, int, int, int]]:
    steps = [(LOAD, 0, 0, NUMBER_AT)]
    # A filter cannot read the flags of clone3. Without that call, programs use clone.
    for missing in [CLONE3, LANDLOCK] if "landlock" in denied else [CLONE3]:
        steps += [(IF_EQUAL, 0, 1, missing), (GIVE, 0, 0, FAIL | errno.ENOSYS)]
    steps += [(IF_EQUAL, 0, 3, CLONE), (LOAD, 0, 0, FLAGS_AT), (IF_SET, 0, 1, NEW_USER_NAMESPACE)]
    return [*steps, (GIVE, 0, 0, FAIL | errno.EPERM), (GIVE, 0, 0, ALLOW)]


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    steps = seccomp_filter(sys.argv[1].split(","))
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    program = struct.pack("HP", len(steps), ctypes.addressof(code))
    libc = ctypes.CDLL(None, use_errno=True)
    if libc.prctl(NO_NEW_PRIVILEGES, 1, 0, 0, 0) or libc.prctl(SECCOMP, FILTER, program):
        sys.exit(f"cannot install the filter: {os.strerror(ctypes.get_errno())}")
    os.execvp(sys.argv[2], sys.argv[2:])


if __name__ == "__main__":
    main()
