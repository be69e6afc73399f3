"""A gRPC method."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypeVar

    Q = TypeVar("Q", covariant=True)
    R = TypeVar("R", covariant=True)
else:
    Q = R = object


class Method(tuple[Q, R]):
    """The pair `(request, response)`, with the method's `path` and which sides are streams.

    In a declared service the two are classes, and in `Schema.methods` they are full names.
    """

    path: str
    request: Q
    response: R
    request_streams: bool
    response_streams: bool

    def __new__(
        cls,
        path: str,
        request: Q,
        response: R,
        request_streams: bool = False,
        response_streams: bool = False,
    ) -> Method[Q, R]:
        pair: Any = request, response
        self = super().__new__(cls, pair)
        self.path, self.request, self.response = path, request, response
        self.request_streams, self.response_streams = request_streams, response_streams
        return self

    def __getnewargs__(self) -> tuple[Any, ...]:
        return self.path, *self, self.request_streams, self.response_streams

    def __repr__(self) -> str:
        return f"Method{self.__getnewargs__()!r}"
