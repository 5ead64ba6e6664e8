"""A small OpenID Connect provider on a free local port: the code flow, with PKCE and a signed ID token."""

import base64
import hashlib
import json
import secrets
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa

CLIENT_ID, CLIENT_SECRET = "dissensus", "the client's secret"
_KEY = rsa.generate_private_key(65537, 2048)


class Provider(ThreadingHTTPServer):
    """It signs in whoever `claims` describes. `spoil` replaces claims of the ID token."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.issuer = f"http://127.0.0.1:{self.server_port}"
        self.claims = {
            "sub": "1",
            "email": "Newcomer@example.org",
            "email_verified": True,
            "name": "Newcomer",
        }
        self.spoil, self.error, self.challenges = {}, "", {}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url, provider = urlsplit(self.path), self.server
        if url.path == "/authorize":
            query, code = dict(parse_qsl(url.query)), secrets.token_hex()
            provider.challenges[code] = query["code_challenge"]
            answer = {"state": query["state"]} | (
                {"error": provider.error} if provider.error else {"code": code}
            )
            self.reply({}, 302, Location=f"{query['redirect_uri']}?{urlencode(answer)}")
        elif url.path == "/userinfo":
            self.reply(provider.claims, 200 if self.headers["Authorization"] == "Bearer granted" else 401)
        elif url.path == "/keys":
            key = jwt.algorithms.RSAAlgorithm.to_jwk(_KEY.public_key(), as_dict=True)
            self.reply({"keys": [key | {"kid": "only", "alg": "RS256"}]})
        else:
            paths = {
                "authorization_endpoint": "authorize",
                "token_endpoint": "token",
                "userinfo_endpoint": "userinfo",
                "jwks_uri": "keys",
            }
            self.reply(
                {"issuer": provider.issuer} | {name: f"{provider.issuer}/{to}" for name, to in paths.items()}
            )

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        proof = base64.urlsafe_b64encode(hashlib.sha256(form["code_verifier"].encode()).digest()).rstrip(b"=")
        provider, now = self.server, int(time.time())
        if (form["client_secret"], proof.decode()) != (
            CLIENT_SECRET,
            provider.challenges.pop(form["code"], ""),
        ):
            return self.reply({"error": "invalid_grant"}, 400)
        claims = provider.claims | {"iss": provider.issuer, "aud": CLIENT_ID, "iat": now, "exp": now + 300}
        token = jwt.encode(claims | provider.spoil, _KEY, "RS256", {"kid": "only"})
        return self.reply({"access_token": "granted", "token_type": "Bearer", "id_token": token})

    def reply(self, body, status=200, **headers):
        self.send_response(status)
        for name, value in (headers | {"Content-Type": "application/json"}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@contextmanager
def running():
    with Provider() as provider:
        threading.Thread(target=provider.serve_forever, args=[0.02], daemon=True).start()
        yield provider
        provider.shutdown()
