"""TLS for tests: a throwaway certificate, and real captures made with it.

`python -m tests.tls` records `data/packets/tls*` again on loopback. It needs root, tcpdump, curl
and openssl. The private key exists only in a temporary folder.
"""

import datetime
import os
import socket
import ssl
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.packets import PREFACE, Talk

FOLDER = Path(__file__).parent / "data" / "packets"
REQUEST = b"POST /shop.Shop/Place HTTP/1.1\r\nHost: a\r\n"
REQUEST += b"Content-Type: application/proto\r\nContent-Length: 2\r\n\r\n\x08"
RESPONSE = b"HTTP/1.1 200 OK\r\nContent-Type: application/proto\r\nContent-Length: 2\r\n\r\n\x08"


def certificate(folder):
    """The path of a new key with its self-signed certificate."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.timezone.utc)
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "localhost")])
    unsigned = x509.CertificateBuilder(
        name, name, key.public_key(), 1, now, now + datetime.timedelta(1)
    )
    pem = serialization.Encoding.PEM
    private = key.private_bytes(
        pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    (path := Path(folder) / "server.pem").write_bytes(
        private + unsigned.sign(key, hashes.SHA256()).public_bytes(pem)
    )
    return path


class Encrypted(Talk):
    """Its bytes pass through a real client and server, in memory."""

    def __init__(self, folder, cipher=None, **options):
        client, server = (
            ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
            ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER),
        )
        client.check_hostname, client.verify_mode = False, ssl.CERT_NONE
        client.keylog_filename = self.keys = os.path.join(folder, "keys")
        server.load_cert_chain(certificate(folder))
        client.set_alpn_protocols(["h2"])
        server.set_alpn_protocols(["h2"])
        for each in (client, server) if cipher else ():
            each.maximum_version = ssl.TLSVersion.TLSv1_2
            each.set_ciphers(f"{cipher}:@SECLEVEL=0")  # Newer OpenSSL ranks CCM8 as weak.
        self.wires = [(ssl.MemoryBIO(), ssl.MemoryBIO()) for _ in "cs"]
        self.ends = [
            each.wrap_bio(*self.wires[n], server_side=n) for n, each in enumerate((client, server))
        ]
        super().__init__(opening=[b"", b""], **options)
        for side in (0, 1) * 3:
            try:
                self.ends[side].do_handshake()
            except ssl.SSLWantReadError:
                assert self.wires[side][1].pending or not self.wires[side][0].pending
            self.wires[1 - side][0].write(data := self.wires[side][1].read())
            super().send(side, data)
        for side, data in enumerate((PREFACE, b"")):
            self.send(side, data + b"\0\0\0\4\0\0\0\0\0")

    def send(self, side, data):
        if data:
            self.ends[side].write(data)
            super().send(side, self.wires[side][1].read())


@contextmanager
def recording(name, port):
    (keys := FOLDER / f"{name}.keys").write_text("")
    command = ["tcpdump", "-i", "lo", "--immediate-mode", "-U", "-w", "-", f"tcp port {port}"]
    with (
        open(FOLDER / f"{name}.pcap", "wb") as file,
        subprocess.Popen(command, stdout=file) as dump,
    ):
        time.sleep(1)
        try:
            yield keys
            time.sleep(0.5)
        finally:
            dump.terminate()


def record_grpc(pem):
    """curl calls a grpcio server, in each version of TLS and with each family of AEAD."""
    import grpc

    def place(request, context):
        if request == b"\x08\0":
            context.abort(grpc.StatusCode.NOT_FOUND, "no such order")
        return request

    handlers = {"Place": grpc.unary_unary_rpc_method_handler(place)}
    server = grpc.server(
        ThreadPoolExecutor(1), [grpc.method_handlers_generic_handler("shop.Shop", handlers)]
    )
    port = server.add_secure_port(
        "127.0.0.1:0", grpc.ssl_server_credentials([(pem.read_bytes(),) * 2])
    )
    server.start()
    options = [
        "--tls13-ciphers TLS_AES_128_GCM_SHA256",
        "--tls13-ciphers TLS_CHACHA20_POLY1305_SHA256",
        "--tls-max 1.2 --ciphers ECDHE-ECDSA-AES256-GCM-SHA384",
        "",
    ]
    with recording("tls_grpc", port) as keys:
        for number, flags in zip((1, 2, 3, 0), options, strict=True):
            command = (
                f"curl -sk --noproxy * --http2 {flags} --data-binary @- -o {os.devnull}".split()
            )
            for header in (
                "content-type: application/grpc",
                "te: trailers",
                "authorization: Bearer hunter2",
            ):
                command += ["-H", header]
            command.append(f"https://127.0.0.1:{port}/shop.Shop/Place")
            environment = os.environ | {"SSLKEYLOGFILE": str(keys)}
            subprocess.run(command, input=b"\0\0\0\0\2\x08%c" % number, env=environment, check=True)
    server.stop(None)


def record_sessions(pem):
    """OpenSSL's own client and server: key updates, resumption and early data."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    serve = f"openssl s_server -accept 127.0.0.1:{port} -cert {pem} -early_data".split()
    (early := pem.with_name("early")).write_bytes(REQUEST + b"\4")
    session = pem.with_name("session")
    # Each connection's flags, and what is typed to the client (0) or server (1). K updates keys.
    connections = [
        (
            f"-sess_out {session}",
            [
                (0, REQUEST + b"\1"),
                (1, RESPONSE + b"\1"),
                (0, b"K\n"),
                (0, REQUEST + b"\2"),
                (1, RESPONSE + b"\2"),
            ],
        ),
        (f"-sess_in {session} -sess_out {session}", [(0, REQUEST + b"\3"), (1, RESPONSE + b"\3")]),
        (f"-sess_in {session} -early_data {early}", [(1, RESPONSE + b"\4")]),
        (f"-tls1_2 -sess_out {session}", [(0, REQUEST + b"\5"), (1, RESPONSE + b"\5")]),
        (f"-tls1_2 -sess_in {session}", [(0, REQUEST + b"\6"), (1, RESPONSE + b"\6")]),
    ]
    with (
        subprocess.Popen(serve, bufsize=0, **pipes) as server,
        recording("tls_sessions", port) as keys,
    ):
        for flags, script in connections:
            command = f"openssl s_client -connect 127.0.0.1:{port} -keylogfile {keys} {flags}"
            with subprocess.Popen(command.split(), bufsize=0, **pipes) as client:
                for side, data in [*script, (0, b"")]:
                    time.sleep(0.3)
                    (client, server)[side].stdin.write(data)
            time.sleep(0.3)
        server.terminate()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        record_grpc(certificate(scratch))
        record_sessions(certificate(scratch))
