"""What type checkers know of a `Method`'s clients and handlers. Nothing imports it at run time."""

# mypy: disable-error-code=empty-body

from __future__ import annotations

from collections.abc import (
    AsyncIterable,
    AsyncIterator,
    Awaitable,
    Callable,
    Generator,
    Iterable,
    Iterator,
)
from typing import Any, Protocol, TypeAlias, TypeVar

from .methods import Method

Q = TypeVar("Q")
R = TypeVar("R")
In = TypeVar("In", contravariant=True)
Out = TypeVar("Out", covariant=True)

One: TypeAlias = R | Awaitable[R]
# An asyncio handler may also send its responses by `context.write`.
Many: TypeAlias = Iterator[R] | AsyncIterator[R] | Awaitable[None]
Requests: TypeAlias = Iterable[Q] | AsyncIterable[Q] | None


class Client(Protocol[In, Out]):
    def __call__(self, request: In, /, *arguments: Any, **options: Any) -> Out: ...


class BlockingClient(Client[In, Out], Protocol):
    def with_call(self, request: In, /, *arguments: Any, **options: Any) -> tuple[Out, Any]: ...
    def future(self, request: In, /, *arguments: Any, **options: Any) -> Any: ...


class WritingClient(Protocol[In, Out]):
    def __call__(self, requests: Requests[In] = None, /, **options: Any) -> Out: ...


class Call(Protocol):
    def cancel(self) -> bool: ...
    def code(self) -> Any: ...
    def details(self) -> Any: ...
    def initial_metadata(self) -> Any: ...
    def trailing_metadata(self) -> Any: ...


class Responses(Call, Iterator[Out], Protocol): ...


class AioResponse(Call, Protocol[Out]):
    def __await__(self) -> Generator[Any, None, Out]: ...


class AioResponses(Call, AsyncIterable[Out], Protocol):
    async def read(self) -> Any: ...


class Writer(Protocol[In]):
    async def write(self, request: In) -> None: ...
    async def done_writing(self) -> None: ...


class AioUpload(Writer[In], AioResponse[Out], Protocol): ...


class AioDuplex(Writer[In], AioResponses[Out], Protocol): ...


class UnaryUnary(Method[type[Q], type[R]]):
    def client(self, channel: Any) -> BlockingClient[Q, R]: ...
    def aio_client(self, channel: Any) -> Client[Q, AioResponse[R]]: ...
    def handler(self, function: Callable[[Q, Any], One[R]]) -> Any: ...


class UnaryStream(Method[type[Q], type[R]]):
    def client(self, channel: Any) -> Client[Q, Responses[R]]: ...
    def aio_client(self, channel: Any) -> Client[Q, AioResponses[R]]: ...
    def handler(self, function: Callable[[Q, Any], Many[R]]) -> Any: ...


class StreamUnary(Method[type[Q], type[R]]):
    def client(self, channel: Any) -> BlockingClient[Iterator[Q], R]: ...
    def aio_client(self, channel: Any) -> WritingClient[Q, AioUpload[Q, R]]: ...
    def handler(
        self,
        function: Callable[[Iterator[Q], Any], R] | Callable[[AsyncIterator[Q], Any], Awaitable[R]],
    ) -> Any: ...


class StreamStream(Method[type[Q], type[R]]):
    def client(self, channel: Any) -> Client[Iterator[Q], Responses[R]]: ...
    def aio_client(self, channel: Any) -> WritingClient[Q, AioDuplex[Q, R]]: ...
    def handler(
        self,
        function: Callable[[Iterator[Q], Any], Iterator[R]]
        | Callable[[AsyncIterator[Q], Any], Many[R]],
    ) -> Any: ...
