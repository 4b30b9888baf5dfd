"""The key that a machine makes for one run, and the fingerprint that names it in an invite."""

import base64
import datetime

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec

from tidemill.platform.network.addresses import FINGERPRINT_LENGTH

LIFETIME = datetime.timedelta(days=13)  # Browsers accept a pinned certificate for under 14.


def fingerprint_of(certificate: x509.Certificate) -> str:
    """Return a certificate's SHA-256, in base 32."""
    digest = certificate.fingerprint(hashes.SHA256())
    return base64.b32encode(digest).decode().lower()[:FINGERPRINT_LENGTH]


def make_identity() -> tuple[x509.Certificate, ec.EllipticCurvePrivateKey]:
    """Make a key and a certificate that it signs itself. Neither is ever stored."""
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "tidemill")])
    start = datetime.datetime.now(datetime.UTC) - datetime.timedelta(hours=1)
    builder = x509.CertificateBuilder(
        name, name, key.public_key(), x509.random_serial_number(), start, start + LIFETIME
    )
    # Chromium refuses a certificate that has no extensions.
    builder = builder.add_extension(x509.SubjectAlternativeName([x509.DNSName("tidemill")]), False)
    return builder.sign(key, hashes.SHA256()), key
