"""One test for each row of `faults/faults.tsv`: small inputs that tfwire once got wrong."""

import pytest

from tests.support import DATA, read, run, table

ROWS = {row["file"]: row for row in table("faults/faults.tsv")}
CLUSTER = run("decode", DATA / "faults/pasted/cluster.pb").out
DECLINED = (1, "cannot tell the type", "--type")

# By file: the exit status, and then what is printed on either stream. `!` marks what is not.
EXPECTED = {
    "type/predict_request.pb": (0, "read as tensorflow.serving.PredictRequest", "[1.5, 2.0, 3.0]"),
    "type/enqueue_response.pb": (*DECLINED, "!read as"),
    "type/user_list.pb": (*DECLINED, "!read as"),
    "type/rewriter_config.pb": (*DECLINED, "!180238014001"),
    "type/run_options.pb": (*DECLINED, "tensorflow.RunOptions"),
    "type/optimizer_options.pb": (*DECLINED, "tensorflow.OptimizerOptions"),
    "type/features.pb": (*DECLINED, "!read as"),
    "type/cost_graph.pb": (*DECLINED, "tensorflow.CostGraphDef"),
    "lines/three_responses.b64": (0, "message 3 ----", "!message 4"),
    "lines/two_clusters.hex": (1, "one message", "2 messages", "--lines split"),
    "lines/padding_alone.b64": (0, "tensorflow.ClusterDef", "!message 2"),
    "framing/length_like_a_bom.bin": (0, "tensorflow.GraphDef", "delimited"),
    "framing/trailer_only.bin": (0, "grpc-status: 3"),
    "framing/failed_call.bin": (0, "grpc-status:13\r\n", "!grpc-status:0"),
    "framing/schema_registry.bin": (1, "starts at offset 6,", "!grpc"),
    "framing/fixed_header.bin": (1, "starts at offset 8,"),
    "framing/newline_between.bin": (1, "2 whole messages seem to be separated by newlines"),
    "pasted/node_buffer.txt": (0, "tensorflow.ClusterDef", 'value: "h:1"'),
    "pasted/two_packets.txt": (1, "network packet", "tcpdump -w"),
    "pasted/debug_string.txt": (0, "tensorflow.ServerDef", 'protocol: "nope"'),
    "cluster/scheme.json": (1, "Could not interpret it as a host-port pair"),
    "cluster/job_with_dash.json": (1, "aborts"),
    "cluster/two_chiefs.json": (1, "multi-worker strategy", "at most one 'chief'"),
    "cluster/two_evaluators.json": (1, "multi-worker strategy", "at most one 'evaluator'"),
    "cluster/no_index.json": (1, "has no index"),
    "cluster/replicas.json": (0, "!tfwire:"),
    "cluster/bare_ipv6.json": (0, "!tfwire:"),
    "cluster/extra_job_key.json": (0, "chief ", "worker "),
    "cluster/job_called_master.json": (0, "note: a plain server starts"),
    "cluster/job_called_node.json": (0, "node "),
    "cluster/as_logged.txt": (0, "worker ", "b:1"),
    "cluster/no_task.json": (1, "cannot start"),
    "cluster/evaluator.json": (1, "cannot start"),
    "trace/xla": (0, "line 32, in inner  <-- here", "!line 36", "!tie"),
    "trace/tflite": (0, "line 66, in __call__  <-- here", "!line 17, in <module>  <-- here"),
    "trace/keras_layer": (0, "layer items", 'embedding.py", line 180', "!<-- here"),
    "trace/control_flow": (0, "tie", "models.py:24, in __call__: while/cond/Reshape, the true"),
    "trace/dataset": (0, "tie", "models.py:46, in parse: StringToNumber, called by MapDataset_1"),
    "trace/installed_package": (0, 'trainer/model.py", line 6', "!<-- here"),
}
EXPECTED |= {
    name: (0, CLUSTER) for name, row in ROWS.items() if "cluster.pb" in row["right result"]
}


@pytest.mark.parametrize("name", ROWS)
def test_row(name):
    status, *said = EXPECTED[name]
    result = run(*ROWS[name]["command"].replace("FILE", str(DATA / "faults" / name)).split())
    printed = (result.raw.decode("latin-1") + result.err).replace(str(DATA / "faults"), "")
    assert result.status == status, printed
    for words in said:
        assert words[1:] not in printed if words[0] == "!" else words in printed


def test_a_failed_call_keeps_its_bytes():
    data = read("faults/framing/failed_call.bin")
    assert run("encode", "-t", "ClusterDef", "--framing", "grpc-web", stdin=data).raw == data
