"""What S3 needs beyond fsspec's common calls."""

from contextlib import suppress
from functools import cache
from typing import Any

import fsspec


def s3_system(url: str) -> tuple[Any, str]:
    """It tries a failed request as often as the user's AWS settings say."""
    system, path = _connect(url)
    # s3fs has retries of its own, which multiply those of the AWS library.
    system.retries = 2
    _first_contact(system, path.partition("/")[0])
    return system, path


def _connect(url: str, **overrides: Any) -> tuple[Any, str]:
    given = fsspec.config.conf.get("s3", {}).get("config_kwargs", {})
    config = {"connect_timeout": 3} | given | overrides
    system, path = fsspec.core.url_to_fs(url, use_listings_cache=False, config_kwargs=config)
    return system, path


@cache
def _first_contact(system: Any, bucket: str) -> None:
    """Raises if nothing is at the endpoint, which all the retries would take minutes to say.

    `system` is only the cache's key: each process asks once for each endpoint and bucket.
    """
    from botocore import exceptions

    hasty, _ = _connect(f"s3://{bucket}", retries={"total_max_attempts": 2})
    hasty.retries = 1
    # A refusal, a fault or a dropped connection still shows that something is there.
    with suppress(OSError, exceptions.ConnectionClosedError):
        hasty.call_s3("head_bucket", Bucket=bucket)


def abort_uploads(system: Any, folder: str) -> None:
    """The parts of a large upload that broke off are in no listing, and are paid for."""
    bucket, _, prefix = folder.partition("/")
    found = system.call_s3("list_multipart_uploads", Bucket=bucket, Prefix=f"{prefix}/")
    for upload in found.get("Uploads", ()):
        system.call_s3(
            "abort_multipart_upload", Bucket=bucket, Key=upload["Key"], UploadId=upload["UploadId"]
        )
