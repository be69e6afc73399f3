"""The program that Google's runner talks to. tfwire does all the coding."""

import sys

import tfwire
from tests import all_types
from tfwire import BOOL, BYTES, INT32, STRING, Message, field, message

JSON, TEXT = 2, 4
JSON_IGNORING_UNKNOWN = 3

PROTO3 = all_types.proto3(all_types.well_known_fields())
TYPES = {tfwire.describe(cls).full_name: cls for cls in (PROTO3, all_types.proto2())}


@message("conformance.ConformanceRequest")
class Request(Message):
    protobuf_payload: bytes | None = field(1, BYTES, oneof="payload")
    json_payload: bytes | None = field(2, BYTES, oneof="payload")
    requested_output_format: int = field(3, INT32)
    message_type: str = field(4, STRING)
    test_category: int = field(5, INT32)
    text_payload: bytes | None = field(8, BYTES, oneof="payload")
    print_unknown_fields: bool = field(9, BOOL)


@message("conformance.ConformanceResponse")
class Response(Message):
    parse_error: str | None = field(1, STRING, oneof="result")
    protobuf_payload: bytes | None = field(3, BYTES, oneof="result")
    json_payload: str | None = field(4, STRING, oneof="result")
    skipped: str | None = field(5, STRING, oneof="result")
    text_payload: str | None = field(8, STRING, oneof="result")


def suite_of(request):
    """proto2's text and JSON need names for groups and extensions, so they belong to no suite."""
    syntax = request.message_type.split(".")[1]
    if request.text_payload is not None or request.requested_output_format == TEXT:
        return f"{syntax} text"
    if request.json_payload is not None or request.requested_output_format == JSON:
        return f"{syntax} JSON"
    return f"{syntax} binary"


def answer(request, suite):
    if request.message_type == "conformance.FailureSet":
        return Response(protobuf_payload=b"")
    cls = TYPES.get(request.message_type)
    if cls is None or suite_of(request) != suite:
        return Response(skipped=f"not {suite}")
    try:
        if request.protobuf_payload is not None:
            m = tfwire.decode(request.protobuf_payload, cls)
        elif request.json_payload is not None:
            ignore = request.test_category == JSON_IGNORING_UNKNOWN
            m = tfwire.json.decode(request.json_payload, cls, ignore_unknown=ignore)
        else:
            m = tfwire.text.decode(request.text_payload, cls)
    except tfwire.DecodeError as error:
        return Response(parse_error=str(error))
    if request.requested_output_format == JSON:
        return Response(json_payload=tfwire.json.encode(m, drop_unknown=True))
    if request.requested_output_format == TEXT:
        drop = not request.print_unknown_fields
        return Response(text_payload=tfwire.text.encode(m, drop_unknown=drop))
    return Response(protobuf_payload=tfwire.encode(m))


if __name__ == "__main__":
    while header := sys.stdin.buffer.read(4):
        request = tfwire.decode(sys.stdin.buffer.read(int.from_bytes(header, "little")), Request)
        response = tfwire.encode(answer(request, sys.argv[1]))
        sys.stdout.buffer.write(len(response).to_bytes(4, "little") + response)
        sys.stdout.buffer.flush()
