"""Clients and handlers on grpcio, each against Google's generated code at the other end."""

import asyncio
import importlib
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import grpc
import pytest
from grpc_tools import protoc

from tests.support import imported
from tfwire import EncodeError
from tfwire.schema import declare

SCHEMA = """syntax = "proto3"; package calc;
message Ask { int32 n = 1; } message Answer { int32 total = 1; }
service Calc { rpc One(Ask) returns (Answer); rpc Count(Ask) returns (stream Answer);
  rpc Sum(stream Ask) returns (Answer); rpc Echo(stream Ask) returns (stream Answer); }
"""
NAMES, EXPECTED = ["One", "Count", "Sum", "Echo"], [3, [0, 1, 2], 3, [1, 2]]


@pytest.fixture
def ends(tmp_path_factory):
    folder = tmp_path_factory.mktemp("grpc")
    (folder / "calc.proto").write_text(SCHEMA)
    flags = [f"-I{folder}", f"--python_out={folder}", f"--grpc_python_out={folder}"]
    assert protoc.main(["protoc", *flags, "calc.proto"]) == 0
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        messages, stubs = map(importlib.import_module, ("calc_pb2", "calc_pb2_grpc"))
    return imported(declare(folder / "calc.proto")), messages, stubs


def blocking(answer):
    return SimpleNamespace(
        One=lambda ask, _: answer(total=ask.n),
        Count=lambda ask, _: (answer(total=n) for n in range(ask.n)),
        Sum=lambda asks, _: answer(total=sum(each.n for each in asks)),
        Echo=lambda asks, _: (answer(total=each.n) for each in asks),
    )


def awaitable(answer):
    async def one(ask, _):
        return answer(total=ask.n)

    async def count(ask, _):
        for n in range(ask.n):
            yield answer(total=n)

    async def total(asks, _):
        return answer(total=sum([each.n async for each in asks]))

    async def echo(asks, context):
        async for each in asks:
            await context.write(answer(total=each.n))

    return SimpleNamespace(One=one, Count=count, Sum=total, Echo=echo)


def serve(server, functions, ends, is_ours):
    ours, messages, stubs = ends
    if is_ours:
        own = functions(ours.Answer)
        server.add_generic_rpc_handlers(
            [getattr(ours.Calc, n).handler(getattr(own, n)) for n in NAMES]
        )
    else:
        stubs.add_CalcServicer_to_server(functions(messages.Answer), server)
    return f"127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}"


def calls(channel, ends, is_ours, how):
    ours, messages, stubs = ends
    stub, ask = stubs.CalcStub(channel), (ours if is_ours else messages).Ask
    for name in NAMES:
        call = getattr(getattr(ours.Calc, name), how)(channel) if is_ours else getattr(stub, name)
        yield call(iter([ask(n=1), ask(n=2)]) if name in NAMES[2:] else ask(n=3), timeout=30)


@pytest.mark.parametrize("serves", [True, False])
def test_blocking(ends, serves):
    server = grpc.server(ThreadPoolExecutor(2))
    address = serve(server, blocking, ends, serves)
    server.start()
    with grpc.insecure_channel(address) as channel:
        found = calls(channel, ends, not serves, "client")
        assert [e.total if hasattr(e, "total") else [r.total for r in e] for e in found] == EXPECTED
        with pytest.raises(grpc.RpcError, match="UNIMPLEMENTED"):
            channel.unary_unary("/calc.Calc/Other")(b"")
    server.stop(None)


@pytest.mark.parametrize("serves", [True, False])
def test_asyncio(ends, serves):
    async def main():
        server = grpc.aio.server()
        address = serve(server, awaitable, ends, serves)
        await server.start()
        async with grpc.aio.insecure_channel(address) as channel:
            found = []
            for each in calls(channel, ends, not serves, "aio_client"):
                is_stream = hasattr(each, "__aiter__")
                found.append([r.total async for r in each] if is_stream else (await each).total)
        await server.stop(None)
        return found

    assert asyncio.run(main()) == EXPECTED


def test_a_message_of_another_type_is_not_sent(ends):
    ours = ends[0]
    with pytest.raises(EncodeError, match="expected a Answer"):
        ours.Calc.One.handler(print).response_serializer(ours.Ask())


def test_asyncio_does_not_send_an_empty_request_for_a_bad_one(ends):
    ours, seen = ends[0], []

    async def total(asks, _):
        seen.extend([each async for each in asks])
        return ours.Answer()

    async def main():
        server, bad = grpc.aio.server(), ours.Ask(n=2**40)
        server.add_generic_rpc_handlers([ours.Calc.Sum.handler(total)])
        port = server.add_insecure_port("127.0.0.1:0")
        await server.start()
        async with grpc.aio.insecure_channel(f"127.0.0.1:{port}") as channel:
            with pytest.raises(EncodeError):
                ours.Calc.One.aio_client(channel)(bad)
            with pytest.raises(asyncio.CancelledError):
                await ours.Calc.Sum.aio_client(channel)([bad])
            call = ours.Calc.Sum.aio_client(channel)()
            with pytest.raises(EncodeError):
                await call.write(bad)
            await call.write(ours.Ask(n=1))
            await call.done_writing()
            await call
        await server.stop(None)

    asyncio.run(main())
    assert seen == [ours.Ask(n=1)]


PROGRAM = """
from collections.abc import AsyncIterator, Iterator
from typing import Any
from calc import Answer, Ask, Calc

def one(ask: Ask, context: Any) -> Answer: return Answer()
def count(ask: Ask, context: Any) -> Iterator[Answer]: yield Answer()
def total(asks: Iterator[Ask], context: Any) -> Answer: return Answer()
def echo(asks: Iterator[Ask], context: Any) -> Iterator[Answer]: yield Answer()
async def aio_one(ask: Ask, context: Any) -> Answer: return Answer()
async def aio_count(ask: Ask, context: Any) -> AsyncIterator[Answer]: yield Answer()
async def aio_total(asks: AsyncIterator[Ask], context: Any) -> Answer: return Answer()
async def aio_echo(asks: AsyncIterator[Ask], context: Any) -> AsyncIterator[Answer]: yield Answer()
def wrong(ask: Ask, context: Any) -> Ask: return ask

good = [Calc.One.handler(one), Calc.Count.handler(count), Calc.Sum.handler(total)]
good += [Calc.Echo.handler(echo), Calc.One.handler(aio_one), Calc.Count.handler(aio_count)]
good += [Calc.Sum.handler(aio_total), Calc.Echo.handler(aio_echo)]
Calc.One.handler(wrong)  # wrong
Calc.Count.handler(one)  # wrong
Calc.Count.handler(aio_one)  # wrong
Calc.Sum.handler(one)  # wrong
Calc.Echo.handler(total)  # wrong

async def use(channel: Any) -> None:
    n: int = Calc.One.client(channel)(Ask(), timeout=1).total
    n += Calc.Sum.client(channel)(iter([Ask()])).total + Calc.One.request().n
    n += sum(each.total for each in Calc.Echo.client(channel)(iter([Ask()])))
    n += (await Calc.One.aio_client(channel)(Ask())).total
    n += (await Calc.Sum.aio_client(channel)([Ask()])).total
    async for each in Calc.Count.aio_client(channel)(Ask()):
        n += each.total
    await Calc.Echo.aio_client(channel)().write(Ask())
    Calc.One.client(channel)(Answer())  # wrong
    Calc.One.client(channel)(Ask(), timeuot=1)  # wrong
    print(Calc.One.client(channel).future(Ask()).result().n)  # wrong
    print((await Calc.Count.aio_client(channel)(Ask()).read()).n)  # wrong
    print(Calc.One.client(channel)(Ask()).n)  # wrong
    print(Calc.Count.client(channel)(Ask()).total)  # wrong
    Calc.Sum.client(channel)(Ask())  # wrong
    await Calc.Count.aio_client(channel)(Ask())  # wrong
    await Calc.Echo.aio_client(channel)().write(Answer())  # wrong
"""


@pytest.mark.whole
@pytest.mark.parametrize(
    "command", [["mypy", "--strict"], ["pyright", "--pythonpath", sys.executable]]
)
def test_a_type_checker_catches_each_mistake(command, tmp_path):
    pytest.importorskip(command[0])
    (tmp_path / "calc.proto").write_text(SCHEMA)
    (tmp_path / "calc.py").write_text(declare(tmp_path / "calc.proto"))
    (tmp_path / "use.py").write_text(PROGRAM)
    arguments = [sys.executable, "-m", *command, "use.py"]
    printed = subprocess.run(arguments, cwd=tmp_path, capture_output=True, text=True).stdout
    wrong = {n for n, line in enumerate(PROGRAM.split("\n"), 1) if line.endswith("# wrong")}
    assert set(map(int, re.findall(r"use\.py:(\d+).*error", printed))) == wrong, printed
