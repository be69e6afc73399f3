"""The program that Google's runner talks to. It loads or declares the suite's own .proto files."""

import sys
from pathlib import Path

import tfwire
from tests.support import imported
from tfwire._core import DECLARED

INCLUDE = Path(sys.argv[1])
FILES = [path for path in sorted(INCLUDE.rglob("*.proto")) if "unstable" not in path.name]
NAMES = "ConformanceRequest", "ConformanceResponse", "WireFormat", "TestCategory"
if sys.argv[2] == "declared":
    module = imported(tfwire.schema.declare(*FILES, include=[INCLUDE]))
    Request, Response, Format, Category = (getattr(module, name) for name in NAMES)
    SCHEMA = DECLARED
else:
    SCHEMA = tfwire.schema.load(*FILES, include=[INCLUDE])
    Request, Response = map(SCHEMA.message_type, NAMES[:2])
    Format, Category = map(SCHEMA.enum_type, NAMES[2:])


def answer(request):
    if request.message_type == "conformance.FailureSet":
        return Response(protobuf_payload=b"")
    cls = SCHEMA.find(request.message_type)
    if cls is None:
        return Response(skipped="an unstable edition")
    try:
        if request.protobuf_payload is not None:
            m = tfwire.decode(request.protobuf_payload, cls)
        elif request.json_payload is not None:
            ignore = request.test_category == Category.JSON_IGNORE_UNKNOWN_PARSING_TEST
            m = tfwire.json.decode(request.json_payload, cls, ignore_unknown=ignore)
        else:
            m = tfwire.text.decode(request.text_payload, cls)
    except tfwire.DecodeError as error:
        return Response(parse_error=str(error))
    try:
        if request.requested_output_format == Format.JSON:
            return Response(json_payload=tfwire.json.encode(m, drop_unknown=True))
        if request.requested_output_format == Format.TEXT_FORMAT:
            drop = not request.print_unknown_fields
            return Response(text_payload=tfwire.text.encode(m, drop_unknown=drop))
        return Response(protobuf_payload=tfwire.encode(m))
    except tfwire.EncodeError as error:
        return Response(serialize_error=str(error))


if __name__ == "__main__":
    while header := sys.stdin.buffer.read(4):
        request = tfwire.decode(sys.stdin.buffer.read(int.from_bytes(header, "little")), Request)
        response = tfwire.encode(answer(request))
        sys.stdout.buffer.write(len(response).to_bytes(4, "little") + response)
        sys.stdout.buffer.flush()
