"""A real RFC 3161 authority on loopback: `openssl ts` answers, under a root made for the test."""

import shutil
import subprocess
import threading
from datetime import timedelta

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from shared.clock import now
from tests.support.server import Reply, StandIn

_CONFIG = """
[tsa]
default_tsa = ours
[ours]
serial = serial
signer_cert = signer.pem
signer_key = signer.key
certs = root.pem
signer_digest = sha256
default_policy = 1.2.3.4.1
digests = sha256
ess_cert_id_alg = sha256
"""


class Authority(StandIn):
    """Each reply carries the root too, which must earn it nothing, and out of DER's order."""

    def __init__(self, folder, name="Test root"):
        super().__init__()
        if not shutil.which("openssl"):
            pytest.skip("openssl is not installed")
        folder.mkdir()
        self.folder, self.root = folder, folder / "root.pem"
        self.is_answering, self._turn = threading.Event(), threading.Lock()
        self.is_answering.set()
        root_key, key = (ec.generate_private_key(ec.SECP256R1()) for _ in range(2))
        purpose = x509.ExtendedKeyUsage([x509.ExtendedKeyUsageOID.TIME_STAMPING])
        self.root.write_bytes(
            _certificate(name, root_key, name, root_key, x509.BasicConstraints(True, None))
        )
        (folder / "signer.pem").write_bytes(
            _certificate("A signer with a long name", key, name, root_key, purpose)
        )
        (folder / "signer.key").write_bytes(
            key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
        )
        (folder / "tsa.cnf").write_text(_CONFIG)
        self.env = {"MESH_TIMESTAMP_URLS": self.url, "MESH_TIMESTAMP_ROOTS": str(self.root)}

    def __exit__(self, *_):
        self.is_answering.set()
        super().__exit__()

    def answer(self, request):
        self.is_answering.wait()
        assert request.headers["content-type"] == "application/timestamp-query"
        return Reply(self.reply_to(request.body))

    def reply_to(self, query):
        return self._ts("-reply", "-config", "tsa.cnf", "-queryfile", given=query).stdout

    def openssl_accepts(self, reply, head):
        done = self._ts("-verify", "-digest", head, "-CAfile", "root.pem", "-in", given=reply)
        return done.returncode == 0

    def _ts(self, *args, given):
        with self._turn:
            (self.folder / "given").write_bytes(given)
            command = ["openssl", "ts", *args, "given"]
            return subprocess.run(command, cwd=self.folder, capture_output=True)


def _certificate(subject, key, issuer, issuer_key, extension):
    issued = x509.CertificateBuilder(
        issuer_name=x509.Name.from_rfc4514_string(f"CN={issuer}"),
        subject_name=x509.Name.from_rfc4514_string(f"CN={subject}"),
        public_key=key.public_key(),
        serial_number=x509.random_serial_number(),
    )
    issued = issued.not_valid_before(now() - timedelta(days=1))
    issued = issued.not_valid_after(now() + timedelta(days=1)).add_extension(extension, True)
    return issued.sign(issuer_key, hashes.SHA256()).public_bytes(Encoding.PEM)
