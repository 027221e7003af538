"""Everything that differs between installations comes from the environment; docs/reference/server.md lists it."""

import hashlib
import os
import secrets
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import dj_database_url
from filelock import FileLock
from tzlocal import get_localzone_name

from smlearn_base.errors import Refused
from smlearn_base.home import data_home
from smlearn_base.words import LOCALE
from smlearn_site.boot import home_prepare

PACKAGE = Path(__file__).resolve().parent
# A wheel carries templates and static files inside this package; a checkout has them beside it.
ASSETS = PACKAGE if (PACKAGE / "templates").is_dir() else PACKAGE.parent
HOME = data_home()
home_prepare(HOME)


def _secret_key() -> str:
    path = HOME / "secret-key"
    with FileLock(HOME / "secret-key.lock"):
        path.touch(mode=0o600)
        if not path.read_text():
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text()


def _postgresql(url: str) -> dict[str, Any]:
    # The URL holds a password, so no message repeats it.
    if not url.startswith(("postgres://", "postgresql://")):
        raise Refused("DATABASE_URL must begin with postgresql://; leave it unset for SQLite")
    if not find_spec("psycopg"):
        raise Refused("DATABASE_URL is set, but SM Learn was installed without its `postgres` extra")
    try:
        return dict(dj_database_url.parse(url, conn_max_age=600, conn_health_checks=True))
    except ValueError:
        raise Refused("DATABASE_URL is not of the form postgresql://USER:PASSWORD@HOST:PORT/NAME") from None


SECRET_KEY = os.environ.get("SMLEARN_SECRET_KEY") or _secret_key()
DEBUG = False
PUBLIC_HOSTS = os.environ.get("SMLEARN_ALLOWED_HOSTS", "").replace(",", " ").split()
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]", *PUBLIC_HOSTS]
TLS_PROXY = os.environ.get("SMLEARN_TLS_PROXY", "")  # the one address whose forwarding headers are believed
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = bool(TLS_PROXY)
SECURE_HSTS_SECONDS = 30 * 24 * 3600 if TLS_PROXY else 0
# Browsers share cookies between the ports of one host, so usual names would clash with other servers', the demo's too.
SESSION_COOKIE_NAME = f"smlearn_session_{hashlib.sha256(SECRET_KEY.encode()).hexdigest()[:6]}"
CSRF_COOKIE_NAME = "smlearn_csrf"
LANGUAGE_COOKIE_NAME = "smlearn_language"
LANGUAGE_COOKIE_AGE = 365 * 24 * 3600

LOGIN_URL = LOGOUT_REDIRECT_URL = "signin"
LOGIN_REDIRECT_URL = "/"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
MONITOR_SCOPES = "learning.selectors.access.monitor_scopes"
MONITOR_CURRENT_SCOPE = "learning.views.common.current_uid"
MONITOR_SCOPE_NAMES = "smlearn_site.team.roster.scope_names"

INSTALLED_APPS = [
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django_htmx",
    "django_q",
    "learning",
    "monitor",
    "smlearn_site.team",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "smlearn_site.middleware.ContentSecurityPolicy",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "smlearn_site.middleware.BearerToken",
    "smlearn_site.middleware.SignInRequired",
    "smlearn_site.middleware.NoNulCharacters",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
]

ROOT_URLCONF = "smlearn_site.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]

if os.environ.get("DATABASE_URL"):
    DATABASES = {"default": _postgresql(os.environ["DATABASE_URL"])}
else:
    # SQLite would create it readable by all, and gives its journal the same mode.
    if not (HOME / "smlearn.sqlite3").exists():
        (HOME / "smlearn.sqlite3").touch(mode=0o600)
    DATABASES = {
        "default": {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": str(HOME / "smlearn.sqlite3"),
            "CONN_MAX_AGE": 600,
            "OPTIONS": {
                # Without these three, concurrent writers fail at once with "database is locked".
                "transaction_mode": "IMMEDIATE",
                "init_command": "PRAGMA journal_mode=WAL",
                "timeout": 20,
                "cached_statements": 1000,  # one round has more than the usual 128, so none would be used twice
            },
        }
    }
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

Q_CLUSTER = {
    "name": "smlearn",
    "orm": "default",
    "workers": 2,  # so that one workspace's slow judge does not hold up the rest
    "timeout": 3600,
    # A fetched task may wait behind two others, and its retry clock is already running.
    "retry": 4 * 3600,
    "queue_limit": 1,
    "max_attempts": 1,
    "ack_failures": True,
    "catch_up": False,
    "save_limit": -1,  # only failures are kept; a round has its own row
    "poll": 0.5,
    "guard_cycle": 2,
    "log_level": "WARNING",
}

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("zh-hans", "简体中文")]
LOCALE_PATHS = [LOCALE]
TIME_ZONE = get_localzone_name() or "UTC"

STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS / "static"]
WHITENOISE_USE_FINDERS = True
