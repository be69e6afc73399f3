// Decode and trace a real model in Pyodide. docs/embedding.md has the command.
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));
const { loadPyodide } = createRequire(`${root}.cache/pyodide/`)("pyodide");
const pyodide = await loadPyodide();
pyodide.FS.mkdir("/repo");
pyodide.FS.mount(pyodide.FS.filesystems.NODEFS, { root }, "/repo");
pyodide.runPython(`
import sys
from pathlib import Path

sys.dont_write_bytecode = True
sys.path.insert(0, "/repo/src")
import tfwire
from tfwire.tf import SavedModel

data = Path("/repo/tests/data/mobilenetv2/saved_model.pb").read_bytes()
assert tfwire.encode(tfwire.decode(data, SavedModel)) == data
error = Path("/repo/docs/examples/error.txt").read_text()
location = tfwire.trace.load("/repo/docs/examples/model").trace_error(error)[0].location
assert (location.file, location.line) == ("/srv/app/layers.py", 14)
with tfwire.capture.Capture(Path("/repo/tests/data/records/examples.tfrecord.gz")) as records:
    assert len(list(tfwire.example.read(records.payloads()))) == 21
assert tfwire.tensor.to_list(tfwire.tensor.make([[1.5]])) == [[1.5]]
order = tfwire.schema.load("/repo/docs/examples/shop.proto").message_type("Order")
assert tfwire.encode(order()) == b""
print(f"Pyodide, Python {sys.version.split()[0]}: {location.file}:{location.line}")
`);
