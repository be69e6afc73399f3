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
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias, TypedDict, TypeVar

from .methods import Method

if TYPE_CHECKING:
    from typing_extensions import Unpack

Q = TypeVar("Q")
R = TypeVar("R")
In = TypeVar("In", contravariant=True)
Out = TypeVar("Out", covariant=True)

One: TypeAlias = R | Awaitable[R]
# An asyncio handler may also send its responses by `context.write`.
Many: TypeAlias = Iterator[R] | AsyncIterator[R] | Awaitable[None]
Requests: TypeAlias = Iterable[Q] | AsyncIterable[Q] | None


class Options(TypedDict, total=False):
    timeout: float | None
    metadata: Any
    credentials: Any
    wait_for_ready: bool | None
    compression: Any


class Call(Protocol):
    def cancel(self) -> bool: ...
    def cancelled(self) -> bool: ...
    def done(self) -> bool: ...
    def add_done_callback(self, callback: Any, /) -> None: ...
    def time_remaining(self) -> float | None: ...
    def code(self) -> Any: ...
    def details(self) -> Any: ...
    def initial_metadata(self) -> Any: ...
    def trailing_metadata(self) -> Any: ...


class BlockingCall(Call, Protocol):
    def is_active(self) -> bool: ...
    def add_callback(self, callback: Any, /) -> bool: ...
    def exception(self, timeout: float | None = None) -> Exception | None: ...


class Future(BlockingCall, Protocol[Out]):
    def result(self, timeout: float | None = None) -> Out: ...


class Responses(BlockingCall, Iterator[Out], Protocol): ...


class Client(Protocol[In, Out]):
    def __call__(self, request: In, **options: Unpack[Options]) -> Out: ...


class BlockingClient(Client[In, Out], Protocol):
    def with_call(self, request: In, **options: Unpack[Options]) -> tuple[Out, BlockingCall]: ...
    def future(self, request: In, **options: Unpack[Options]) -> Future[Out]: ...


class WritingClient(Protocol[In, Out]):
    def __call__(self, requests: Requests[In] = None, /, **options: Unpack[Options]) -> Out: ...


class AioCall(Call, Protocol):
    async def wait_for_connection(self) -> None: ...


class AioResponse(AioCall, Protocol[Out]):
    def __await__(self) -> Generator[Any, None, Out]: ...


class AioResponses(AioCall, AsyncIterable[Out], Protocol):
    async def read(self) -> Out | Any: ...  # Or grpc.aio.EOF.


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
        | Callable[[AsyncIterator[Q], Any], AsyncIterator[R] | Awaitable[None]],
    ) -> Any: ...
