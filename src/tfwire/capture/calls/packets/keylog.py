"""TLS secrets, in the NSS key log format that `SSLKEYLOGFILE` gives."""

from __future__ import annotations

import os
import re
from json import detect_encoding

from ....errors import DecodeError, in_file

_LINE = r"(?im)^[ \t]*(\w+)[ \t]+([\da-f]{64})[ \t]+((?:[\da-f]{2}){32,64})[ \t\r]*$"


class KeyLog:
    """The secrets in the file at `path`, and any that a capture embeds."""

    def __init__(self, path: str | os.PathLike[str] | None) -> None:
        self.was_needed = False
        self._path, self._size = path, 0
        self._secrets: dict[tuple[str, bytes], bytes] = {}
        if (
            path is not None
            and (start := self._read_more().lstrip()[:1]) not in (b"", b"#")
            and not self
        ):
            error = DecodeError("this is no TLS key log, such as SSLKEYLOGFILE names")
            error.hint = "a private key will not do" if start == b"-" else ""
            raise in_file(os.fspath(path)).named(error)

    def __bool__(self) -> bool:
        return bool(self._secrets)

    def add(self, log: bytes) -> None:
        for label, random, secret in re.findall(_LINE, log.decode(detect_encoding(log), "ignore")):
            self._secrets[label.upper(), bytes.fromhex(random)] = bytes.fromhex(secret)

    def _read_more(self) -> bytes:
        with open(self._path or "", "rb") as file:
            if self._size:
                file.seek(self._size)
            self.add(log := file.read())
        self._size += log.rfind(b"\n") + 1
        return log

    def secret(self, label: str, client_random: bytes) -> bytes | None:
        """The file is read again on a miss, since it grows beside a live capture."""
        key, path = (label, client_random), self._path
        if (
            key not in self._secrets
            and path
            and os.path.isfile(path)
            and os.path.getsize(path) > self._size + 1
        ):
            self._read_more()
        return self._secrets.get(key)
