"""The content hash. It ends up in permanent IRIs, so its bytes may never change."""

from hashlib import sha256
from typing import Any

from squashage.model.values import encode_sorted
from squashage.rdf.iris import HASH_DIGITS

DIGEST_BYTES = HASH_DIGITS // 2


def content_digest(class_name: str, content: Any) -> bytes:
    """SHA-256 over `[class,content]` as compact JSON with sorted keys, cut short."""
    return sha256(encode_sorted((class_name, content))).digest()[:DIGEST_BYTES]


def hashed_subject(instances: str, digest: bytes, copy: int = 1) -> str:
    """Equal records are numbered from the second on, so one more renames no other."""
    subject = f"{instances}record/{digest.hex()}"
    return subject if copy == 1 else f"{subject}-{copy}"
