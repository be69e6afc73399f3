"""A gRPC method, and using it with grpcio, which is never imported."""

from __future__ import annotations

from ...errors import EncodeError, quote

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, Literal, TypeVar, overload

    from ..base import Message
    from . import method_types as typed

    Q = TypeVar("Q", covariant=True)
    R = TypeVar("R", covariant=True)
    A = TypeVar("A", bound=Message)
    B = TypeVar("B", bound=Message)
    No = Literal[False]
    Yes = Literal[True]
else:
    Q = R = object

_ARITIES = ("unary", "stream")


class Method(tuple[Q, R]):
    """The pair `(request, response)`, with the method's `path` and which sides are streams.

    In a declared service the two are classes, and in `Schema.methods` they are full names.
    """

    path: str
    request: Q
    response: R
    request_streams: bool
    response_streams: bool

    if TYPE_CHECKING:
        # To a type checker, each kind of streaming is a subclass with signatures of its own.
        # fmt: off
        @overload
        def __new__(cls, path: str, request: type[A], response: type[B], request_streams: No = False, response_streams: No = False) -> typed.UnaryUnary[A, B]: ...  # noqa: E501
        @overload
        def __new__(cls, path: str, request: type[A], response: type[B], request_streams: No = False, *, response_streams: Yes) -> typed.UnaryStream[A, B]: ...  # noqa: E501
        @overload
        def __new__(cls, path: str, request: type[A], response: type[B], request_streams: Yes, response_streams: No = False) -> typed.StreamUnary[A, B]: ...  # noqa: E501
        @overload
        def __new__(cls, path: str, request: type[A], response: type[B], request_streams: Yes, response_streams: Yes) -> typed.StreamStream[A, B]: ...  # noqa: E501
        @overload
        def __new__(cls, path: str, request: Q, response: R, request_streams: bool = False, response_streams: bool = False) -> Method[Q, R]: ...  # noqa: E501
        def __new__(cls, *arguments: Any, **options: Any) -> Any: ...
        # fmt: on
    else:

        def __new__(cls, path, request, response, request_streams=False, response_streams=False):
            self = super().__new__(cls, (request, response))
            self.path, self.request, self.response = path, request, response
            self.request_streams, self.response_streams = request_streams, response_streams
            return self

    def client(self, channel: Any) -> Any:
        """The callable that makes this call on a `grpc.Channel`."""
        make = getattr(channel, _arity(self))
        return make(self.path, _serializer(self.request), _deserializer(self.response))

    def aio_client(self, channel: Any) -> Any:
        """The same on a `grpc.aio.Channel`."""
        make, deserialize = getattr(channel, _arity(self)), _deserializer(self.response)
        serialize = _serializer(self.request)

        def call(request: Any = None, **options: Any) -> Any:
            early = _EncodedEarly(serialize)
            start = make(self.path, early.bytes_of, deserialize)
            if not self.request_streams:
                return start(early.checked(request), **options)
            if request is not None:
                return start(early.each(request), **options)
            started = start(**options)
            write = started.write
            started.write = lambda request: write(early.checked(request))
            return started

        return call

    def handler(self, function: Any) -> Any:
        """A generic handler, for either kind of server, that calls `function(request, context)`."""
        return _Handler(self, function)

    def __getnewargs__(self) -> tuple[Any, ...]:
        return self.path, *self, self.request_streams, self.response_streams

    def __repr__(self) -> str:
        return f"Method{self.__getnewargs__()!r}"


class _EncodedEarly:
    """grpc.aio sends an empty request if its serializer raises, so each is encoded before that."""

    def __init__(self, serialize: Callable[[Any], bytes]) -> None:
        self._serialize = serialize
        self._last: tuple[Any, bytes] = None, b""

    def checked(self, m: Any) -> Any:
        self._last = m, self._serialize(m)
        return m

    def bytes_of(self, m: Any) -> bytes:
        return self._last[1] if m is self._last[0] else self._serialize(m)

    async def each(self, requests: Any) -> Any:
        if hasattr(requests, "__aiter__"):
            async for m in requests:
                yield self.checked(m)
        else:
            for m in requests:
                yield self.checked(m)


class _Handler:
    """Both of grpcio's interfaces: GenericRpcHandler, and the RpcMethodHandler that it finds."""

    unary_unary = unary_stream = stream_unary = stream_stream = None

    def __init__(self, method: Method[Any, Any], function: Any) -> None:
        self._path = method.path
        self.request_streaming = method.request_streams
        self.response_streaming = method.response_streams
        self.request_deserializer = _deserializer(method.request)
        self.response_serializer = _serializer(method.response)
        setattr(self, _arity(method), function)

    def service(self, details: Any) -> _Handler | None:
        return self if details.method == self._path else None


def _arity(method: Method[Any, Any]) -> str:
    return f"{_ARITIES[method.request_streams]}_{_ARITIES[method.response_streams]}"


def _deserializer(cls: Any) -> Callable[[bytes], Any]:
    from ..decoding.api import decoder

    return decoder(cls)


def _serializer(cls: Any) -> Callable[[Any], bytes]:
    from ..encoding.api import encode

    def serialize(m: Any) -> bytes:
        if not isinstance(m, cls):  # The other end would read it as a `cls` all the same.
            raise EncodeError(f"expected a {cls.__qualname__}, got {quote(m)}")
        return encode(m)

    return serialize
