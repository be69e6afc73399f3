"""Decrypting a TLS connection with logged secrets. Only what passes its tag goes on."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from .ciphers import SUITES, Keys12, Keys13
from .stage import Link, Stage

_CHANGE_CIPHER, _HANDSHAKE, _APPLICATION = 20, 22, 23  # The types of record.
_CLIENT_HELLO, _SERVER_HELLO, _EXTENSIONS = 1, 2, 8  # The types of handshake message.
_EARLY_DATA, _VERSIONS = 42, 43  # Extensions.
_RECORD = re.compile(rb"[\x14-\x17]\x03[\0-\4][\0-\x48].", re.S)
_AFTER_A_GAP = re.compile(rb"\x17\x03\x03[\0-\x48].", re.S)
_SHORTEST_RECORD = 22
_WIDEST_SEARCH = 4096  # Sequence numbers.
_MOST_FAILURES = 32  # In a row. After those, the keys are taken to be wrong.
_MOST_EARLY = 256  # Records.
_LARGEST_HANDSHAKE = 1 << 20
_BAD_TAG = "a TLS record fails its tag"


class _End:
    """The state of what one end sends."""

    def __init__(self) -> None:
        self.buffer, self.handshake = bytearray(), bytearray()
        self.is_aligned, self.is_encrypted, self.has_plaintext = True, False, False
        self.keys: Keys12 | Keys13 | None = None  # Those that opened the last record.
        self.later: list[Keys12 | Keys13] = []  # Those that may follow them.
        self.sequence = self.failures = 0
        self.uncertainty = 0  # How many records may be missing since the last that opened.
        self.loss = ""


class Tls(Stage):
    """The plaintext goes to a stage that `sniffer` makes."""

    def __init__(self, link: Link, sniffer: Callable[[Link], Stage]) -> None:
        super().__init__(link, "TLS connection whose handshake was not captured")
        self._inner, self._ends = sniffer(link), (_End(), _End())
        self._client_random = self._server_random = b""
        self._suite: Any = None
        self._is_13 = False
        self._early: list[tuple[bytes, bytes]] | None = []  # Until the server accepts it or not.
        self._time = 0.0
        link.keys.was_needed = True
        if not link.keys and link.traffic.choice.keylog is None:
            self.what = "TLS connection"

    def take(self, sender: int, data: bytes, time: float) -> None:
        end, self._time = self._ends[sender], time
        if end.failures > _MOST_FAILURES:
            return
        buffer = end.buffer
        buffer += data
        while len(buffer) >= 5:
            if end.is_aligned and not _RECORD.match(buffer):
                self._gap(end, len(buffer), "a TLS record is malformed")
            if not end.is_aligned:
                found = _AFTER_A_GAP.search(buffer)
                del buffer[: found.start() if found else -4]
            if len(buffer) < 5 or (stop := 5 + (buffer[3] << 8 | buffer[4])) > len(buffer):
                return
            is_read = self._record(sender, bytes(buffer[:5]), bytes(buffer[5:stop]))
            end.is_aligned |= is_read
            del buffer[: stop if end.is_aligned else 1]

    def _record(self, sender: int, header: bytes, body: bytes) -> bool:
        """Returns whether it was surely a record."""
        end, kind = self._ends[sender], header[0]
        if kind == _APPLICATION or end.is_encrypted:
            if sender == self.link.client and self._early is not None and not end.is_encrypted:
                self._early += [(header, body)][: _MOST_EARLY - len(self._early)]
                return False
            if (opened := self._open(sender, header, body)) is None:
                return False
            kind, body = opened
        if kind == _APPLICATION:
            if body:
                end.has_plaintext = self.link.is_from_start = True
                self._inner.take(sender, body, self._time)
        elif kind == _HANDSHAKE:
            self._handshake(sender, body)
        elif kind == _CHANGE_CIPHER and self._server_random and not self._is_13:
            end.is_encrypted, end.keys, end.later = True, None, self._keys_of(sender)
        return True

    def _open(self, sender: int, header: bytes, body: bytes) -> tuple[int, bytes] | None:
        """Decrypt by trial: a change of keys shows in which keys open the next record."""
        end = self._ends[sender]
        if end.keys and not end.loss and (opened := end.keys.open(header, body, end.sequence)):
            end.sequence += 1
            return opened
        if not (end.keys or end.later):
            end.later = self._keys_of(sender)
        elif isinstance(end.keys, Keys13) and not end.later:
            end.later = [end.keys.updated()]
        if not (end.keys or end.later):
            return None
        options = [(end.keys, end.sequence)] if end.keys else []
        for index, (keys, first) in enumerate([*options, *((each, 0) for each in end.later)]):
            for sequence in range(first, first + 1 + min(end.uncertainty, _WIDEST_SEARCH)):
                if opened := keys.open(header, body, sequence):
                    # Records of the handshake hold no data, so those need not all be there.
                    is_handshake = end.later[1:] and keys is end.later[0]
                    if end.loss and not is_handshake and (sequence > first or end.has_plaintext):
                        self._inner.lose(sender, None, end.loss)
                    del end.later[: index + 1 - len(options)]
                    end.keys, end.sequence, end.loss = keys, sequence + 1, ""
                    end.failures = end.uncertainty = 0
                    return opened
        end.failures, end.uncertainty = end.failures + 1, end.uncertainty + 1
        end.loss = end.loss or _BAD_TAG
        return None

    def _keys_of(self, sender: int) -> list[Any]:
        """The keys that an end will use, in order, as far as they are logged."""
        if not (self._suite and self._client_random):
            return []
        is_client, log = sender == self.link.client, self.link.keys
        if self._is_13:
            side = "CLIENT" if is_client else "SERVER"
            labels = f"{side}_HANDSHAKE_TRAFFIC_SECRET", f"{side}_TRAFFIC_SECRET_0"
            first, last = (log.secret(label, self._client_random) for label in labels)
            found: list[Any] = [
                Keys13(self._suite, each) for each in (first, last) if each and last
            ]
        else:
            master = log.secret("CLIENT_RANDOM", self._client_random)
            randoms = self._server_random + self._client_random
            found = [Keys12(self._suite, master, randoms, is_client)] if master else []
        if found:
            self.what = "TLS connection that its logged keys do not decrypt"
        elif self.what != "TLS connection":
            self.what = "TLS connection with no keys in the key log"
            self._ends[sender].loss = "the key log lacks the keys of one direction"
        return found

    def _handshake(self, sender: int, data: bytes) -> None:
        buffer = self._ends[sender].handshake
        buffer += data
        while len(buffer) >= 4 and len(buffer) >= (stop := 4 + int.from_bytes(buffer[1:4], "big")):
            kind, body = buffer[0], bytes(buffer[4:stop])
            del buffer[:stop]
            if kind == _CLIENT_HELLO:
                self.link.client, self._client_random = sender, body[2:34]
            elif kind == _SERVER_HELLO and len(body) > 38:
                self._server_hello(sender, body)
            elif kind == _EXTENSIONS:
                self._end_early_data(1 - sender, _EARLY_DATA in _extensions(body))
        if len(buffer) > _LARGEST_HANDSHAKE:
            buffer.clear()

    def _server_hello(self, sender: int, body: bytes) -> None:
        at = 35 + body[34]  # After the session's id.
        number = int.from_bytes(body[at : at + 2], "big")
        self._server_random, self._suite = body[2:34], SUITES.get(number)
        self._is_13 = _VERSIONS in _extensions(body[at + 3 :])
        if not self._is_13 or len(self._keys_of(sender)) < 2:  # The answer cannot be read.
            self._early = None
        if not self._suite and self.what != "TLS connection":
            self.what = f"TLS connection with the unsupported suite 0x{number:04X}"

    def _end_early_data(self, client: int, is_accepted: bool) -> None:
        """What the client sent before the server's answer counts only if that accepts it."""
        early, self._early = self._early or [], None
        if is_accepted:
            end, log = self._ends[client], self.link.keys
            if secret := log.secret("CLIENT_EARLY_TRAFFIC_SECRET", self._client_random):
                end.keys, end.later = Keys13(self._suite, secret), self._keys_of(client)
                for header, body in early:
                    self._record(client, header, body)
            else:
                self._inner.lose(client, None, "the key log lacks the keys of its early data")

    def _gap(self, end: _End, size: int, reason: str) -> None:
        end.is_aligned, end.loss = False, end.loss or reason
        end.uncertainty += 2 + size // _SHORTEST_RECORD

    def lose(self, sender: int, size: int | None, reason: str) -> None:
        end = self._ends[sender]
        end.buffer.clear()
        end.handshake.clear()
        self._gap(end, size or 1 << 16, reason)

    def close(self, is_over: bool, time: float) -> None:
        has_keys = any(end.keys for end in self._ends)
        for sender, end in enumerate(self._ends):
            is_cut = end.keys and end.is_aligned and end.buffer
            if has_keys and (end.loss or is_cut):
                self._inner.lose(sender, None, end.loss or "the capture ends inside a TLS record")
        if has_keys:
            self._inner.close(is_over, time)
        else:
            super().close(is_over, time)


def _extensions(data: bytes) -> set[int]:
    """The types in a list of extensions, which starts with its length."""
    found, at = set(), 2
    while at + 4 <= len(data):
        found.add(int.from_bytes(data[at : at + 2], "big"))
        at += 4 + int.from_bytes(data[at + 2 : at + 4], "big")
    return found
