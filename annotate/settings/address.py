"""What follows from DISSENSUS_URL, the address at which people reach this installation."""

from django.core.exceptions import ImproperlyConfigured

from annotate.settings.environment import web_address, whole_number

# Always allowed, so that a health check can call the server directly.
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
PUBLIC_URL = ""  # with no slash at the end; empty when only this machine uses the installation
ALLAUTH_TRUSTED_PROXY_COUNT = 0

if _url := web_address("DISSENSUS_URL"):
    if _url.path.strip("/"):
        raise ImproperlyConfigured("DISSENSUS_URL must have no path: Dissensus needs a host name of its own.")
    _host = f"[{_url.hostname}]" if _url.netloc.startswith("[") else str(_url.hostname)
    _port = "" if _url.port in (None, {"https": 443, "http": 80}[_url.scheme]) else f":{_url.port}"
    PUBLIC_URL = f"{_url.scheme}://{_host}{_port}"
    ALLOWED_HOSTS.append(_host)
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]

if PUBLIC_URL.startswith("https:"):
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = True
    SECURE_SSL_HOST = PUBLIC_URL.removeprefix("https://")
    SECURE_REDIRECT_EXEMPT = [r"^healthz/?$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    # Rate limits read the visitor's address this many places from the end of X-Forwarded-For.
    ALLAUTH_TRUSTED_PROXY_COUNT = whole_number("DISSENSUS_PROXIES", 1)
