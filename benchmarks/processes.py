"""Whole processes against upb: from starting Python to the answer, with bytecode compiled."""

import json
import marshal
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tfwire.schema import declare

from .report import Row, progress, skipping
from .schemas import TENSORFLOW
from .workloads import DATA, MODEL, write_frozen_graph

# A child's peak memory starts at its parent's, so a bare interpreter is the one to start it.
LAUNCH = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
print(f"[{status}, {time.perf_counter() - start}, {peak}]", file=sys.stderr)
"""
# What importing protoc's _pb2 modules does, for just the files that the type needs.
UPB = """
import marshal, sys
from google.protobuf import descriptor, descriptor_pool, symbol_database
from google.protobuf.internal import builder
for file in marshal.load(open(sys.argv[1], "rb")):
    described = descriptor_pool.Default().AddSerializedFile(file)
    builder.BuildMessageAndEnumDescriptors(described, globals())
    builder.BuildTopDescriptorsAndMessages(described, "pb2", globals())
data = open(sys.argv[2], "rb").read()
"""
OURS_CLUSTER = """
import sys, tfwire
from tfwire.tf import ClusterDef
print(len(tfwire.decode(open(sys.argv[1], "rb").read(), ClusterDef).job))
"""
OURS_DECLARED = """
import sys, tfwire
sys.path.insert(0, sys.argv[2])
from declared import ServerDef
print(len(tfwire.decode(open(sys.argv[1], "rb").read(), ServerDef).cluster.job))
"""
OURS_NAMES = """
import mmap, sys, tfwire
from tfwire.tf import GraphDef
file = open(sys.argv[1], "rb")
data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
graph = tfwire.decode(data, GraphDef, only=["node.name", "node.op"])
"""
PRINT_NAMES = "print([(node.name, node.op) for node in graph.node])"
UPB_MODEL = "SavedModel.FromString(data); GraphDebugInfo.FromString(open(sys.argv[3], 'rb').read())"


def _schema_for(folder, ending):
    from google.protobuf.descriptor_pb2 import FileDescriptorSet

    files = {file.name: file for file in FileDescriptorSet.FromString(TENSORFLOW.read_bytes()).file}
    needed = [name for name in files if name.endswith(ending)]
    for name in needed:
        needed += [each for each in files[name].dependency if each not in needed]
    path = folder / ending.strip("/")
    path.write_bytes(
        marshal.dumps([f.SerializeToString() for f in files.values() if f.name in needed])
    )
    return path


def run(arguments, cache):
    """`(output, seconds, peak bytes)` of one Python process."""
    environment = os.environ | {"PYTHONPYCACHEPREFIX": str(cache)}
    environment |= {"PYTHONDONTWRITEBYTECODE": "", "PYTHONUNBUFFERED": ""}
    command = [sys.executable, "-I", "-S", "-c", LAUNCH, sys.executable, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, env=environment, check=True)
    status, seconds, peak = json.loads(done.stderr.splitlines()[-1])
    if status:
        raise RuntimeError(done.stderr.decode())
    return done.stdout, seconds, peak


def compare(settings):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        frozen, cluster = folder / "frozen.pb", DATA / "cluster/small.cluster_def.pb"
        with open(frozen, "wb") as file:
            write_frozen_graph(file, settings.frozen_size)
        model = MODEL / "saved_model.pb", MODEL / "debug/saved_model_debug_info.pb"
        parse_model = UPB_MODEL, "/saved_model.proto", *model
        node = "mobilenetv2_1.00_224/block_11_depthwise_relu/Relu6"
        server = DATA / "cluster/server_def.pb"
        (folder / "declared.py").write_text(declare(TENSORFLOW, types=["ServerDef"]), "utf-8")
        # tfwire's arguments, upb's, and whether the two print the same.
        cases = {
            "start and decode a cluster": (
                ["-c", OURS_CLUSTER, cluster],
                ("print(len(ClusterDef.FromString(data).job))", "/cluster.proto", cluster),
            ),
            "start and decode a declared ServerDef": (
                ["-c", OURS_DECLARED, server, folder],
                (
                    "print(len(ServerDef.FromString(data).cluster.job))",
                    "/tensorflow_server.proto",
                    server,
                ),
            ),
            f"names and ops of {settings.frozen_size >> 20} MB": (
                ["-c", OURS_NAMES + PRINT_NAMES, frozen],
                ("graph = GraphDef.FromString(data); " + PRINT_NAMES, "/graph.proto", frozen),
            ),
            "info on MobileNetV2": (["-m", "tfwire", "info", MODEL], parse_model),
            "trace on MobileNetV2": (["-m", "tfwire", "trace", MODEL, node], parse_model),
        }
        for workload, (ours, (code, schema, *files)) in cases.items():
            progress(f"process: {workload}")
            commands = {"tfwire": ours}
            try:
                commands["upb"] = ["-c", UPB + code, _schema_for(folder, schema), *files]
            except ImportError:
                skipping("upb: not installed (pip install '.[peers]')")
            # This first run also compiles the bytecode and warms the file cache.
            outputs = [run(command, folder)[0] for command in commands.values()]
            if not outputs[0] or (outputs[-1] and outputs[-1] != outputs[0]):
                raise RuntimeError(f"the outputs differ on {workload}")
            rows = {name: Row("process", workload, "run", name, []) for name in commands}
            for _ in range(settings.rounds):
                for name, command in commands.items():
                    _, seconds, rows[name].memory = run(command, folder)
                    rows[name].seconds.append(seconds)
            yield from rows.values()
