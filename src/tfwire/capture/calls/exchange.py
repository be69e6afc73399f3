"""One HTTP request and its response, as a call."""

from __future__ import annotations

from collections.abc import Sequence

from ...errors import DecodeError, quote
from ...wire import check_size
from ..detection.fit import is_well_formed
from . import status
from .bodies import Base64Frames, Frames, Whole, decompressed, is_whole_messages
from .call import SIDES, Call
from .headers import UNKNOWN, Headers, masked, path_of
from .protocols import (
    BASE64_FRAMES,
    FRAMES,
    MESSAGE,
    OTHER,
    PLAIN,
    content_of,
    is_json,
    looks_like_protobuf,
    message_in_query,
    protocol_of,
)
from .status import Outcome
from .traffic import Traffic

_LARGEST_OTHER = 16 << 20  # Of a body that is not said to be protobuf.
_NO_HEADERS = Headers()
_UNLABELLED = ("", "application/octet-stream", "binary/octet-stream")


class Peers:
    """The two ends of a connection, 0 and 1. `client` is None until it is known which that is."""

    shows_trailers = False  # A browser hides them.

    def __init__(self, names: Sequence[str | None] = (None, None), client: int | None = 0) -> None:
        self.names, self.client = names, client
        self.has_calls, self.key = False, object()


class Exchange:
    """A carrier reports each end's `headers`, `data`, `end` and any `loss`, and then calls `close`.

    It becomes a call as soon as something shows that it is one. `time` is the carrier's to update.
    """

    call: Call | None = None
    is_closed = False
    _path: str | None = None
    _protocol = ""
    _http_status = 200
    _has_outcome = _is_reported = False
    _lacks_headers = False  # Whether some were in a header table that was not captured.

    def __init__(self, traffic: Traffic, peers: Peers, time: float) -> None:
        self._traffic, self._peers = traffic, peers
        self.time = self._start = time
        self.has_ended = [False, False]
        self._heads = [_NO_HEADERS, _NO_HEADERS]
        self._bodies: list[Frames | Whole | None] = [None, None]
        self._shown: dict[str, list[tuple[str, str]]] | None = {} if traffic.keeps_headers else None

    def headers(self, sender: int, headers: Headers) -> None:
        """An end's first block is its head, and any later one is trailers."""
        is_request = sender == self._peers.client
        is_head = self._heads[sender] is _NO_HEADERS and self._bodies[sender] is None
        self._lacks_headers |= headers.is_partial
        if self._shown is not None:
            name = "request" if is_request else "response" if is_head else "trailers"
            self._shown.setdefault(name, []).extend(masked(headers))
        if is_head:
            self._heads[sender] = headers
            (self._request if is_request else self._response)(sender, headers)
        if not is_request and (outcome := status.of_headers(headers)):
            self._conclude(outcome)

    def has_headers(self, sender: int) -> bool:
        return self._heads[sender] is not _NO_HEADERS

    def _request(self, sender: int, headers: Headers) -> None:
        path, query = path_of(target := headers.get(":path", "")), target.partition("?")[2]
        self._path, content = path or None, content_of(headers.content_type)
        self._protocol = protocol_of(content, path, "connect-protocol-version" in headers)
        if query and headers.get(":method") == "GET":
            self._query(sender, query)
        elif self._protocol or (self._is_post and self._traffic.names_path(path)):
            self._as_call()
        if content.body == FRAMES:
            self._bodies[sender] = Frames(sender, self._traffic.max_size)

    def _query(self, sender: int, query: str) -> None:
        try:
            found = message_in_query(query, self._traffic.max_size)
        except DecodeError as error:
            self._protocol = "connect"
            self.damage(str(error))
        else:
            self._protocol = "connect" if found else self._protocol
            if found and found[1]:
                self._json()
            elif found:
                self._traffic.message(self._as_call(), sender, 0, found[0], self.time)

    def _response(self, sender: int, headers: Headers) -> None:
        digits, content = headers.get(":status", ""), content_of(headers.content_type)
        self._http_status = (
            int(digits) if len(digits) == 3 and digits.isascii() and digits.isdigit() else 200
        )
        if self._protocol in ("", PLAIN) and content.protocol:
            self._protocol = protocol_of(content, self._path or "", False)
            self._as_call().protocol = self._protocol
        is_foreign = headers.content_type and not content.protocol and not content.is_json
        is_strict = self._protocol.startswith("grpc") or (
            self._protocol not in ("", PLAIN) and headers.content_type not in _UNLABELLED
        )
        if self._http_status >= 300:
            self._bodies[sender] = Whole(1 << 20)
        elif is_foreign and is_strict:
            self._bodies[sender] = _DONE
            cause = f"the content type {quote(headers.content_type)}"
            self._conclude(Outcome(status.UNKNOWN, inferred_from=cause))

    def data(self, sender: int, data: bytes) -> None:
        if data:
            (self._bodies[sender] or self._new_body(sender, data)).feed(data, self)

    def _new_body(self, sender: int, start: bytes) -> Frames | Whole:
        head, max_size = self._heads[sender], self._traffic.max_size
        kind = content_of(head.content_type).body
        body: Frames | Whole
        if head is _NO_HEADERS:  # It began before the capture did, or in a gap.
            body, self._traffic.is_late = Frames(sender, max_size, is_aligned=False), True
        elif not head.content_type and (head.is_partial or self._protocol) and start[:1] in b"\0\1":
            body = Frames(sender, max_size)
        elif kind in (FRAMES, BASE64_FRAMES) and "content-encoding" not in head:
            body = (Frames if kind == FRAMES else Base64Frames)(sender, max_size)
        else:
            body = Whole(_LARGEST_OTHER if kind == OTHER and not self.call else max_size)
        self._bodies[sender] = body
        return body

    def end(self, sender: int) -> None:
        """One end has sent all that it will."""
        if self.has_ended[sender]:
            return
        self.has_ended[sender], body = True, self._bodies[sender]
        if not isinstance(body, Frames):
            try:
                self._whole(sender, body or Whole(0))
            except DecodeError as error:
                self.damage(f"in the {SIDES[sender != self._peers.client]}, {error}")
        elif body.is_cut:
            self.damage("it ends inside a message")
        self._bodies[sender] = _DONE
        if self.call and self._peers.client == 1 - sender:
            # A client need not end its half of a call that the server has ended.
            may_have_status = self._has_outcome or self._lacks_headers or self.call.damage
            is_grpc = self._protocol == "grpc" and self._peers.shows_trailers
            if is_grpc and self.has_headers(sender) and not may_have_status:
                self._conclude(Outcome(status.INTERNAL, inferred_from="its lack of trailers"))
            if self.call.has_failed:
                self._report(self.call)
        if self.has_ended[1 - sender]:
            self.close()

    def _whole(self, sender: int, body: Whole) -> None:
        head, is_response = self._heads[sender], sender != self._peers.client
        content, data = content_of(head.content_type), b"".join(body.pieces or ())
        coding, max_size = head.get("content-encoding", ""), self._traffic.max_size
        if is_response and self._http_status >= 300:
            self._http_error(head, data)
            return
        if body.pieces is None:
            check_size(body.size if self.call and body is not _DONE else 0, max_size, "the body")
        elif content.body == OTHER:
            self._other(sender, data, head)
        elif content.body != MESSAGE:  # Frames that were compressed as a whole.
            self._frames(sender, decompressed(data, coding, max_size), content.body)
        elif is_json(data := decompressed(data, coding, max_size)):
            self._json()
        elif data or not (head.get(":method") in ("GET", "HEAD") or self._is_bodiless()):
            self.message(sender, data)
        is_unary = self.call and not self.call.protocol.startswith("grpc")
        if is_response and is_unary and content.body in (MESSAGE, OTHER) and ":status" in head:
            self._conclude(Outcome(0), is_stated=False)

    @property
    def _is_post(self) -> bool:
        return self._heads[self._client].get(":method") in ("POST", "PUT", "PATCH")

    def _is_bodiless(self) -> bool:
        return any(head.get(":method") == "HEAD" for head in self._heads)

    def _frames(self, sender: int, data: bytes, kind: int) -> None:
        frames = (Base64Frames if kind == BASE64_FRAMES else Frames)(sender, self._traffic.max_size)
        if data:
            frames.feed(data, self)
        if frames.is_cut:
            self.damage("it ends inside a message")

    def _other(self, sender: int, data: bytes, head: Headers) -> None:
        """A body that is not said to be protobuf is read if the caller or the schema says so."""
        try:
            data = decompressed(data, head.get("content-encoding", ""), self._traffic.max_size)
        except DecodeError:
            return
        if self.call and is_json(data):
            self._json()
        elif looks_like_protobuf(data) or self._is_said_to_be_message(data, head):
            is_unknown = head.is_partial and not head.content_type
            if not (is_unknown or self._traffic.overrides_content_type(self._as_call())):
                self._traffic.has_unlabelled = True
                said = quote(head.content_type) if head.content_type else "nothing"
                self._traffic.passed_over[
                    f"message labelled {said}, which --type or --call reads"
                ] += 1
            elif is_whole_messages(data):
                self._frames(sender, data, FRAMES)
            else:
                self._protocol = self._protocol or PLAIN
                self.message(sender, data)
        elif data and self.call:
            self._traffic.passed_over["message that is not protobuf"] += 1

    def _is_said_to_be_message(self, data: bytes, head: Headers) -> bool:
        """Whether a body that does not look like a message must be read as one all the same."""
        traffic, path = self._traffic, self._path or ""
        if data and traffic.names_path(path):
            return True
        if head.content_type not in _UNLABELLED or not (data or head.content_type):
            return False
        if self._is_post and traffic.methods.types_of(path):
            return True
        is_asked_for = traffic.has_type and (self.call or is_well_formed(data, sampled=False))
        return bool(is_asked_for and (data or self._is_post))

    def _http_error(self, head: Headers, body: bytes) -> None:
        try:
            body = decompressed(body, head.get("content-encoding", ""), _LARGEST_OTHER)
        except DecodeError:
            body = b""
        outcome = status.of_http_error(self._http_status, head.content_type, body)
        is_redirect = self._http_status < 400 and self._protocol in ("", PLAIN)
        is_stated = not outcome.inferred_from and self._heads[self._client] is _NO_HEADERS
        if is_stated and not self._protocol:  # Only the answer was saved, and it shows a call.
            self._protocol = "twirp" if b'"msg"' in body else "connect"
        if not is_redirect and self._may_be_call():
            self._conclude(outcome)

    @property
    def _client(self) -> int:
        return self._peers.client or 0

    def _may_be_call(self) -> bool:
        """Whether it is a call, or its headers were missed on a connection that has calls."""
        head = self._heads[self._client]
        is_unknown = head is _NO_HEADERS or (head.is_partial and not head.content_type)
        return bool(self.call or self._protocol or (is_unknown and self._peers.has_calls))

    def _as_call(self) -> Call:
        if self.call is None:
            head, self._peers.has_calls = self._heads[self._client], True
            is_framed = any(isinstance(body, Frames) for body in self._bodies)
            protocol = self._protocol or (
                "grpc"
                if is_framed or (not head.content_type and head.is_partial) or self._has_outcome
                else PLAIN
            )
            self.call = call = self._traffic.begin(
                self._start, protocol, self._peers.names, self._peers.client
            )
            call.path, call.headers = self._path, self._shown
            if self._path is None and head.is_partial:
                # The pseudo-headers come first, so the path is among these, as a table's index.
                call.method_key = self._peers.key, *head.pairs[:4]
                values = (value for name, value in head.pairs[:4] if name[:1] == UNKNOWN)
                call.path = next((path_of(each) for each in values if each[:1] == "/"), None)
        return self.call

    def message(self, sender: int, data: bytes) -> None:
        if content_of(self._heads[sender].content_type).is_json and not looks_like_protobuf(data):
            self._json()
        else:
            self._traffic.message(
                self.call or self._as_call(), sender, self._peers.client, data, self.time
            )

    def _json(self) -> None:
        self._as_call().json_messages += 1
        self._traffic.passed_over["JSON message"] += 1

    def trailer(self, data: bytes) -> None:
        """The last frame of gRPC-Web or of Connect."""
        try:
            outcome, headers = status.of_trailer(data)
        except DecodeError as error:
            self.damage(str(error))
            return
        if self._shown is not None:
            self._shown.setdefault("trailers", []).extend(masked(headers))
        if outcome:
            self._conclude(outcome)

    def _conclude(self, outcome: Outcome, is_stated: bool = True) -> None:
        """The first outcome stands, except that a stated one replaces one that was inferred."""
        is_first, self._has_outcome = not self._has_outcome, True
        call = self.call or self._as_call()
        if is_first or (is_stated and call.inferred_from and not outcome.inferred_from):
            call.status, call.status_message, call.details, call.inferred_from = outcome

    def abort(self, outcome: Outcome) -> None:
        """The carrier has ended it. That is its outcome, unless the response had ended."""
        server = 1 - self._client
        if self._http_status >= 300:
            self.end(server)
        if self._may_be_call() and not (self.has_ended[server] or self._has_outcome):
            self._conclude(outcome)
        if any(isinstance(body, Frames) and body.is_cut for body in self._bodies):
            self.damage("it ends inside a message")
        self._bodies, self.has_ended = [_DONE, _DONE], [True, True]
        self.close()

    def loss(self, sender: int, reason: str) -> None:
        """Some of what one end sent is missing."""
        if body := self._bodies[sender]:
            body.lose()
        elif content_of(self._heads[sender].content_type).body == MESSAGE:
            self._bodies[sender] = _DONE
        elif self._heads[sender] is not _NO_HEADERS:
            self._bodies[sender] = Frames(sender, self._traffic.max_size, is_aligned=False)
        self.damage(reason)

    def damage(self, reason: str) -> None:
        if self._may_be_call():
            self._traffic.damage(reason, self._as_call())

    def close(self) -> None:
        """No more of it will be reported."""
        if self.is_closed:
            return
        if self._http_status >= 300 and not self.has_ended[server := 1 - self._client]:
            self.has_ended[server], body = True, self._bodies[server]
            self._whole(server, body if isinstance(body, Whole) else _DONE)
        self.is_closed = True
        if not self.call:
            has_json = any(content_of(head.content_type).is_json for head in self._heads)
            if ":method" in self._heads[self._client]:
                self._traffic.passed_over["JSON request" if has_json else "other request"] += 1
            return
        for head, body, has_ended in zip(self._heads, self._bodies, self.has_ended, strict=True):
            is_due = not (body or has_ended) and head.get("content-length", "0") != "0"
            if is_due or (body and body.is_cut):
                self.damage("the capture ends inside one of its messages")
        self._report(self.call)

    def _report(self, call: Call) -> None:
        """Tell `Traffic`, once, that the call has ended."""
        if self._is_reported:
            return
        self._is_reported = True
        has_both_ends = self._heads[self._client] is not _NO_HEADERS and (
            self._has_outcome or self.has_ended[1 - self._client]
        )
        if has_both_ends and self._start:
            call.duration = round(max(0.0, self.time - self._start), 6)
        self._traffic.end(call, self._peers.client, self.time)


_DONE = Whole(-1)  # A body that takes no more data.
_DONE.lose()
