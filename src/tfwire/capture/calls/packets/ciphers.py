"""The AEAD suites of TLS 1.2 and 1.3: deriving their keys, and opening a record.

The primitives are `cryptography`'s. RFC 8446, 5246, 5288 and 7905 say how they are put together.
"""

from __future__ import annotations

import hmac
from functools import partial
from typing import Any, NamedTuple

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.ciphers.aead import AESCCM, AESGCM, ChaCha20Poly1305
from cryptography.hazmat.primitives.kdf.hkdf import HKDFExpand


class Suite(NamedTuple):
    aead: Any
    key_size: int
    hash: str = "sha256"
    tag_size: int = 16


_GCM_128, _GCM_256 = Suite(AESGCM, 16), Suite(AESGCM, 32, "sha384")
_CHACHA = Suite(ChaCha20Poly1305, 32)
_CCM_8 = partial(AESCCM, tag_length=8)

# By their numbers in IANA's registry. In TLS 1.2, each suite of 128 bits has its twin of 256 next.
SUITES = {0x1301: _GCM_128, 0x1302: _GCM_256, 0x1303: _CHACHA}
SUITES |= {0x1304: Suite(AESCCM, 16), 0x1305: Suite(_CCM_8, 16, tag_size=8)}
SUITES |= dict.fromkeys(range(0xCCA8, 0xCCAF), _CHACHA)
for _number in (*range(0x9C, 0xAE, 2), *range(0xC02B, 0xC033, 2), 0xD001):
    SUITES |= {_number: _GCM_128, _number + 1: _GCM_256}
for _number in range(0xC09C, 0xC0B0):
    _is_short = _number in (*range(0xC0A0, 0xC0A4), *range(0xC0A8, 0xC0AC), 0xC0AE, 0xC0AF)
    SUITES[_number] = Suite(
        _CCM_8 if _is_short else AESCCM, 32 if _number % 2 else 16, tag_size=8 if _is_short else 16
    )


class Keys13:
    """One direction's keys in one epoch of TLS 1.3."""

    def __init__(self, suite: Suite, secret: bytes) -> None:
        self._suite, self._secret = suite, secret
        self._decrypt = suite.aead(self._expand(b"key", suite.key_size)).decrypt
        self._iv = int.from_bytes(self._expand(b"iv", 12), "big")

    def _expand(self, label: bytes, size: int) -> bytes:
        info = size.to_bytes(2, "big") + bytes([6 + len(label)]) + b"tls13 " + label + b"\0"
        algorithm = getattr(hashes, self._suite.hash.upper())()
        return HKDFExpand(algorithm, size, info).derive(self._secret)

    def updated(self) -> Keys13:
        """The keys after a KeyUpdate."""
        return Keys13(self._suite, self._expand(b"traffic upd", len(self._secret)))

    def open(self, header: bytes, body: bytes, sequence: int) -> tuple[int, bytes] | None:
        """A record's type and content, or None if it fails its tag."""
        try:
            inner = self._decrypt((self._iv ^ sequence).to_bytes(12, "big"), body, header)
        except InvalidTag:
            return None
        inner = inner.rstrip(b"\0")
        return (inner[-1], inner[:-1]) if inner else (0, b"")


class Keys12:
    """One direction's keys in TLS 1.2. `randoms` is the server's and then the client's."""

    def __init__(self, suite: Suite, master: bytes, randoms: bytes, is_client: bool) -> None:
        self._explicit, self._tag_size = 0 if suite is _CHACHA else 8, suite.tag_size
        key_size, iv_size = suite.key_size, 12 - self._explicit
        block, link = b"", (seed := b"key expansion" + randoms)
        while len(block) < 2 * (key_size + iv_size):
            link = hmac.digest(master, link, suite.hash)
            block += hmac.digest(master, link + seed, suite.hash)
        index = 0 if is_client else 1
        self._decrypt = suite.aead(block[index * key_size :][:key_size]).decrypt
        self._iv = block[2 * key_size + index * iv_size :][:iv_size]

    def open(self, header: bytes, body: bytes, sequence: int) -> tuple[int, bytes] | None:
        if (size := len(body) - self._explicit - self._tag_size) < 0:
            return None
        if self._explicit:
            nonce = self._iv + body[:8]
        else:
            nonce = (int.from_bytes(self._iv, "big") ^ sequence).to_bytes(12, "big")
        about = sequence.to_bytes(8, "big") + header[:3] + size.to_bytes(2, "big")
        try:
            return header[0], self._decrypt(nonce, body[self._explicit :], about)
        except InvalidTag:
            return None
