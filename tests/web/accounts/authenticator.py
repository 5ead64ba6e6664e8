"""An authenticator app, written from RFC 6238 so that it owes nothing to the code under test."""

import base64
import hmac
import time

from bs4 import BeautifulSoup
from django.test import Client
from django.urls import reverse

from tests.support.cast import PASSWORD


def code_for(secret, steps_ahead=0):
    counter = int(time.time()) // 30 + steps_ahead
    digest = hmac.digest(base64.b32decode(secret), counter.to_bytes(8, "big"), "sha1")
    start = digest[-1] & 15
    return f"{(int.from_bytes(digest[start : start + 4], 'big') & 0x7FFFFFFF) % 10**6:06}"


def try_password(user, password=PASSWORD, client=None, **extra):
    client = client or Client()
    return client.post(reverse("account_login"), {"login": user.email, "password": password}, **extra)


def is_in(client):
    return client.get(reverse("account")).status_code == 200


def set_up(client):
    """Returns the secret and the recovery codes."""
    page = BeautifulSoup(client.get(reverse("mfa_activate_totp")).content, "html.parser")
    secret = page.select_one(".secret").text
    done = client.post(reverse("mfa_activate_totp"), {"code": code_for(secret)}, follow=True)
    return secret, [
        code.text for code in BeautifulSoup(done.content, "html.parser").select(".recovery-codes code")
    ]
