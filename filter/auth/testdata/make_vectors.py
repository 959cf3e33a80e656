#!/usr/bin/python3
"""Rewrites the signed messages here with dkimpy, an independent implementation.

Needs Debian's python3-dkim, python3-authres and openssl. The key is thrown away.
"""
import base64
import os
import subprocess

import dkim

os.chdir(os.path.dirname(os.path.abspath(__file__)))
key = subprocess.check_output(["openssl", "genrsa", "-traditional", "2048"])
public = subprocess.run(["openssl", "rsa", "-pubout", "-outform", "DER"],
                        input=key, capture_output=True, check=True).stdout
record = b"v=DKIM1; k=rsa; p=" + base64.b64encode(public)

NOTE = (b"From: Billing <billing@sender.test>\r\nTo: list@list.test\r\n"
        b"Subject:  Your   statement\r\n\tfor March \r\n\r\n"
        b"The statement  is\tready. \r\n\r\n Thank you.\r\n\r\n\r\n")
HEADERS = [b"from", b"to", b"subject"]
FOOTER = b"-- \r\nThe list\r\n"


def sign(**options):
    return dkim.sign(NOTE, b"old", b"sender.test", key, include_headers=HEADERS, **options) + NOTE


def seal(message, domain, results):
    message = b"Authentication-Results: " + domain + b"; " + results + b"\r\n" + message
    fields = dkim.arc_sign(message, b"old", domain, key, domain, include_headers=HEADERS)
    message = b"".join(fields) + message
    status, _, reason = dkim.arc_verify(message, dnsfunc=lambda name, timeout=5: record)
    assert status == dkim.CV_Pass, reason
    return message


one = seal(sign() + FOOTER, b"list.test",
           b"spf=pass smtp.mailfrom=billing@sender.test; dkim=pass header.d=sender.test; "
           b"dmarc=pass header.from=sender.test")
LATER = b"arc=pass; dmarc=fail header.from=sender.test"
files = {
    "key.txt": record,
    "sha256.eml": sign(),
    "sha1.eml": sign(signature_algorithm=b"rsa-sha1", canonicalize=(b"simple", b"simple")),
    "length.eml": sign(length=True, canonicalize=(b"relaxed", b"relaxed")) + FOOTER,
    "arc-one.eml": one,
    "arc-two.eml": seal(one, b"relay.test", LATER),
    "arc-changed.eml": seal(one + b"Added after the list sealed it.\r\n", b"relay.test", LATER),
}
for name, content in files.items():
    with open(name, "wb") as f:
        f.write(content)
