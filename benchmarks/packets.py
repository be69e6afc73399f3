"""`decode` beside tshark, on made-up captures: `python -m benchmarks.packets [MEGABYTES]`.

Both decode every message with the schema and print JSON.
"""

import json
import random
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from tests.packets import Talk, pcap
from tests.tls import Encrypted
from tfwire.wire import LEN, encode_field

from .processes import LAUNCH
from .workloads import DATA

SCHEMA = DATA / "packets/depot.proto"


def filled(talk, size, reply):
    """A capture of about `size` bytes, and the number of its messages."""
    calls = counted = 0
    while size > 0:
        request = encode_field(1, LEN, b"name %d" % calls)
        talk.call(2 * calls + 1, "/depot.Depot/Get", request, reply(calls))
        size -= sum(50 + len(segment) for _, segment in talk.packets[counted:])
        calls, counted = calls + 1, len(talk.packets)
    return pcap(talk.close()), 2 * calls


def captures(size, folder):
    rng = random.Random(0)
    replies = {
        "small calls": lambda index: encode_field(1, LEN, b"hello %d" % index),
        "replies of 1 MB": lambda _: encode_field(3, LEN, rng.randbytes(1 << 20)),
    }
    for name, reply in replies.items():
        for suffix, talk in (("", Talk), (", TLS", partial(Encrypted, folder))):
            yield name + suffix, *filled(talk(size=32768), size, reply)


def timed(command, marker):
    """`(seconds, peak bytes, lines that hold the marker)` of one process."""
    launch = [sys.executable, "-I", "-S", "-c", LAUNCH, *map(str, command)]
    with tempfile.TemporaryFile() as out:
        done = subprocess.run(launch, stdout=out, stderr=subprocess.PIPE, check=True)
        status, seconds, peak = json.loads(done.stderr.splitlines()[-1])
        if status:
            sys.exit(done.stderr.decode())
        out.seek(0)
        return seconds, peak, sum(marker in line for line in out)


def main():
    if not (tshark := shutil.which("tshark")):
        sys.exit("this needs tshark")
    with tempfile.TemporaryDirectory() as folder:
        path, keys = Path(folder, "calls.pcap"), Path(folder, "keys")
        keys.touch()
        ours = [sys.executable, "-m", "tfwire", "decode", path, "--schema", SCHEMA, "--json"]
        theirs = [tshark, "-r", path, "-Y", "protobuf", "-T", "ek", "-J", "protobuf"]
        theirs += ["-o", f'uat:protobuf_search_paths:"{SCHEMA.parent}","TRUE"']
        theirs += ["-o", f"tls.keylog_file:{keys}"]
        for name, data, count in captures(int(sys.argv[1] if sys.argv[1:] else 100) << 20, folder):
            path.write_bytes(data)
            port = ["-d", f"tcp.port==8500,{'tls' if 'TLS' in name else 'http2'}"]
            runs = timed([*ours, "--keylog", keys], b"@call"), timed(theirs + port, b'"depot.')
            if [each[2] for each in runs] != [count, count]:
                sys.exit(f"{name}: of {count} messages, they printed {runs[0][2]} and {runs[1][2]}")
            cells = " | ".join(f"{seconds:.1f} s, {peak >> 20} MB" for seconds, peak, _ in runs)
            print(f"| {name} | {cells} | {runs[1][0] / runs[0][0]:.2f}x |", flush=True)


if __name__ == "__main__":
    main()
