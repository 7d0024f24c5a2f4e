"""A warm server for tests. It runs its argument once, and each request, a JSON string of code, in a fork."""

import json
import mmap
import os
import struct
import sys
import traceback

shared = mmap.mmap(4, 0)
os.close(4)


def report(text):
    data = str(text).encode()
    shared[64 : 64 + len(data)] = data
    struct.pack_into("<Q", shared, 24, len(data))


def step(number, cpu=0.0, wall=0.0):
    struct.pack_into("<QQQ", shared, 0, number, int(cpu * 1e6), int(wall * 1e6))


def run_job(request):
    os.setsid()
    os.close(3)
    try:
        exec(json.loads(request), globals())
    except Exception:
        traceback.print_exc()
        os._exit(1)
    os._exit(0)


exec(sys.argv[1], globals())
os.write(3, b"ready\n")
for line in os.fdopen(3, "rb"):
    child = os.fork()
    if child == 0:
        run_job(line)
    os.write(3, b"pid %d\n" % child)
    os.write(3, b"status %d\n" % os.waitpid(child, 0)[1])
