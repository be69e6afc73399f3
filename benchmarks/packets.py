"""`decode` beside tshark, on made-up captures: `python -m benchmarks.packets [MEGABYTES]`."""

import random
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.packets import Talk, pcap
from tfwire.wire import LEN, encode_field

from .workloads import DATA

SMALL_CALL = 436  # Bytes of capture, with the headers of its five packets.


def captures(megabytes):
    rng, talk = random.Random(0), Talk(size=32768)
    for index in range(megabytes):
        reply = encode_field(3, LEN, rng.randbytes(1 << 20))
        talk.call(2 * index + 1, "/depot.Depot/Get", encode_field(1, LEN, b"abc"), reply)
    yield "replies of 1 MB", pcap(talk.close())
    talk = Talk()
    for index in range((megabytes << 20) // SMALL_CALL):
        pair = (encode_field(1, LEN, b"%s %d" % (word, index)) for word in (b"name", b"hello"))
        talk.call(2 * index + 1, "/depot.Depot/Get", *pair)
    yield "small calls", pcap(talk.close())


def timed(*command):
    """`(seconds, lines printed)`."""
    start = time.perf_counter()
    done = subprocess.run(command, capture_output=True, check=True)
    return time.perf_counter() - start, done.stdout.count(b"\n")


def main():
    if not shutil.which("tshark"):
        sys.exit("this needs tshark")
    with tempfile.TemporaryDirectory() as folder:
        path, schema = Path(folder, "calls.pcap"), DATA / "packets/depot.proto"
        for name, data in captures(int(sys.argv[1]) if sys.argv[1:] else 100):
            path.write_bytes(data)
            ours = timed(
                sys.executable, "-m", "tfwire", "decode", path, "--schema", schema, "--json"
            )
            fields = "-Y", "grpc", "-T", "fields", "-e", "grpc.message_data"
            theirs = timed("tshark", "-r", path, "-d", "tcp.port==8500,http2", *fields)
            if ours[1] != theirs[1]:
                sys.exit(f"{name}: tfwire printed {ours[1]} messages, and tshark {theirs[1]}")
            cells = f"{len(data) >> 20} MB", f"{ours[0]:.2f} s", f"{theirs[0]:.2f} s"
            print(f"| {name} | {' | '.join(cells)} | {theirs[0] / ours[0]:.2f}x |")


if __name__ == "__main__":
    main()
