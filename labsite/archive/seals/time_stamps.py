"""RFC 3161 time stamps of seals. The authority learns a manifest's hash, and nothing else."""

from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from pathlib import Path

import requests
from asn1crypto.tsp import TimeStampResp
from cryptography import x509
from django.conf import settings
from django.db.models import F, QuerySet
from django.utils import timezone
from rfc3161_client import (
    HashAlgorithm,
    PKIStatus,
    TimestampRequestBuilder,
    TimeStampResponse,
    VerificationError,
    VerifierBuilder,
    decode_timestamp_response,
)

from labsite.accounts.notifications import tell_operators
from labsite.archive.models import Seal, TimeStamp

EVERY_S = 60
BATCH = 30
TIMEOUT_S = 10
LARGEST_REPLY = 2**16


class StampError(Exception):
    """The message is fit to show."""


def stamp_waiting() -> None:
    """Sealing never waits for the authority. What fails here is tried again, as it still has no stamp."""
    if not settings.TIME_STAMP_URL:
        return
    waiting = Seal.objects.filter(time_stamp=None).order_by(F("collection").desc(nulls_last=True), "-pk")
    try:
        for seal in waiting[:BATCH]:
            TimeStamp.objects.bulk_create([_fetch(seal)], ignore_conflicts=True)
    except StampError as error:
        body = f"{error} The seals are still valid, and the lab tries again every minute."
        tell_operators("Seals get no time stamp", body, key=f"time stamps {timezone.localdate()}")


def read(reply: bytes, seal: Seal, nonce: int | None = None) -> TimeStamp:
    """Unsaved. It must be of that seal, and signed by an authority that the operator trusts."""
    verifier = VerifierBuilder(roots=_roots(), nonce=nonce).build()
    try:
        response = _decoded(reply)
        if response.status != PKIStatus.GRANTED:
            raise StampError(
                f"The authority refused: {' '.join(response.status_string)[:200] or response.status}"
            )
        verifier.verify_message(response, seal.manifest.encode())
    except (ValueError, VerificationError) as error:
        raise StampError(
            "The reply is not a time stamp of this seal by an authority of HOLOLAB_TIME_STAMP_ROOTS "
            f"({str(error)[:200]})."
        ) from error
    (signer,) = response.signed_data.signer_infos
    subject = next(
        each.subject
        for each in map(x509.load_der_x509_certificate, response.signed_data.certificates)
        if (each.issuer, each.serial_number) == (signer.issuer, signer.serial_number)
    )
    return TimeStamp(
        seal=seal, reply=reply, at=response.tst_info.gen_time, authority=subject.rfc4514_string()
    )


def adopt(replies: Iterable[bytes], seals: QuerySet[Seal]) -> None:
    """Those of an archive's time stamps that this lab can check go to their seals here."""
    by_hash = {}
    for reply in replies:
        with suppress(ValueError):
            by_hash[_decoded(reply).tst_info.message_imprint.message.hex()] = reply
    for seal in seals.filter(sha256__in=by_hash, time_stamp=None).iterator(BATCH):
        with suppress(StampError):
            TimeStamp.objects.bulk_create([read(by_hash[seal.sha256], seal)], ignore_conflicts=True)


def _fetch(seal: Seal) -> TimeStamp:
    # With SHA-256, what the authority signs is the hash that citations give.
    request = TimestampRequestBuilder(seal.manifest.encode(), HashAlgorithm.SHA256).build()
    headers = {"Content-Type": "application/timestamp-query"}
    try:
        with requests.post(
            settings.TIME_STAMP_URL, request.as_bytes(), headers=headers, timeout=TIMEOUT_S, stream=True
        ) as answer:
            if not answer.ok:
                raise StampError(f"The authority of HOLOLAB_TIME_STAMP_URL answered {answer.status_code}.")
            reply = b"".join(islice(answer.iter_content(1), LARGEST_REPLY))
    except requests.RequestException as error:  # Its message would have the address, and any password in it.
        cause = type(error).__name__
        raise StampError(f"The authority of HOLOLAB_TIME_STAMP_URL gave no answer ({cause}).") from error
    return read(reply, seal, request.nonce)


def _decoded(reply: bytes) -> TimeStampResponse:
    """The library wants a reply's certificates sorted, and OpenSSL sends them as a chain.

    The signature does not cover their order.
    """
    with suppress(ValueError, TypeError, KeyError):  # A refusal has none.
        sent = TimeStampResp.load(reply)["time_stamp_token"]["content"]["certificates"]
        reply = reply.replace(sent.contents, b"".join(sorted(each.dump() for each in sent)))
    return decode_timestamp_response(reply)


def _roots() -> list[x509.Certificate]:
    try:
        return x509.load_pem_x509_certificates(Path(settings.TIME_STAMP_ROOTS).read_bytes())
    except (OSError, ValueError) as error:
        raise StampError(
            "HOLOLAB_TIME_STAMP_ROOTS must name a PEM file of the authority's certificates."
        ) from error
