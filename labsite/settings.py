"""The only settings file. The environment drives it; docs/operating.md lists the variables."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ

from labsite.core import csp
from labsite.core.secret import stored_secret

env = environ.Env()

PACKAGE = Path(__file__).resolve().parent
# A wheel holds templates/ and static/ inside the package, a clone beside it.
ASSETS = PACKAGE if (PACKAGE / "templates").is_dir() else PACKAGE.parent
DATA = Path(env.str("HOLOLAB_DATA", "data")).resolve()
DATA.mkdir(mode=0o700, parents=True, exist_ok=True)

SECRET_KEY = env.str("HOLOLAB_SECRET_KEY", "") or stored_secret(DATA / "secret-key")
DEBUG = env.bool("HOLOLAB_DEBUG", False)
# The server notes its port there, so that links which other commands print lead to it.
PORT_FILE = DATA / "port"


def site_url() -> str:
    port = PORT_FILE.read_text() if PORT_FILE.exists() else ""
    return env.str("HOLOLAB_URL", f"http://127.0.0.1:{port or 8000}").rstrip("/")


SITE_URL = site_url()
LOOPBACK = ("127.0.0.1", "::1", "localhost")
ALLOWED_HOSTS = [urlsplit(SITE_URL).hostname, "127.0.0.1", "localhost"]
ALLOWED_HOSTS += env.list("HOLOLAB_INNER_HOSTS", default=[])
CSRF_TRUSTED_ORIGINS = [SITE_URL] if "HOLOLAB_URL" in env else []
SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SITE_URL.startswith("https:")
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = SECURE_SSL_REDIRECT
SECURE_HSTS_SECONDS = 365 * 86400 if SECURE_SSL_REDIRECT else 0
SECURE_REDIRECT_EXEMPT = ["^health/", "^metrics$"]  # These are asked of each process, behind the proxy.
CONTENT_SECURITY_POLICY = {"DIRECTIVES": csp.DIRECTIVES}
METRICS_TOKEN = env.str("HOLOLAB_METRICS_TOKEN", "")
LEASE_S = env.float("HOLOLAB_LEASE_S", 15.0)
LTI_CONFIG = env.str("HOLOLAB_LTI", "")
TIME_STAMP_URL = env.str("HOLOLAB_TIME_STAMP_URL", "")
TIME_STAMP_ROOTS = env.str("HOLOLAB_TIME_STAMP_ROOTS", env.NOTSET if TIME_STAMP_URL else "")
LOW_DISK_GB = env.float("HOLOLAB_LOW_DISK_GB", 5.0)
DATA_UPLOAD_MAX_MEMORY_SIZE = 32 * 2**20
LARGEST_IMPORT_BYTES = env.int("HOLOLAB_IMPORT_MB", 4096) * 2**20
NINJA_PAGINATION_CLASS = "labsite.core.paging.Pages"
REQUESTS_PER_MINUTE = env.int("HOLOLAB_REQUESTS_PER_MINUTE", 18_000)

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "servestatic",
    "django.contrib.staticfiles",
    "allauth",
    "allauth.account",
    "allauth.mfa",
    "allauth.socialaccount",
    "allauth.socialaccount.providers.openid_connect",
    "ninja",  # For the files of the API's docs page, which it would otherwise take from a CDN.
    "labsite.accounts",
    "labsite.rigs",
    "labsite.designs",
    "labsite.bookings",
    "labsite.runs",
    "labsite.weights",
    "labsite.reports",
    "labsite.console",
    "labsite.courses",
    "labsite.archive",
    "labsite.home",
    "labsite",  # For the commands that start all of it.
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "labsite.serving.static_cache.middleware",
    "servestatic.middleware.ServeStaticMiddleware",
    "labsite.core.downloads.middleware",
    "labsite.monitoring.metrics.middleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "labsite.serving.throttle.Throttle",
    "labsite.accounts.auth.middleware.on_own_clock",
    "labsite.accounts.auth.middleware.SignInRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    # Being synchronous and last, it keeps all those above in one thread, and spares each a change of thread.
    "labsite.api.explain_methods",
]
ROOT_URLCONF = "labsite.urls"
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
                "labsite.accounts.context.accounts",
                "labsite.navigation.masthead",
            ],
            "builtins": ["labsite.accounts.clock"],
        },
    }
]
TIME_ZONE = env.str("HOLOLAB_TIME_ZONE", "UTC")
USE_I18N = False

AUTH_USER_MODEL = "accounts.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "account_login"
LOGIN_REDIRECT_URL = "/"

SENDS_MAIL = bool(env.str("HOLOLAB_MAIL_URL", ""))
vars().update(env.email_url_config(env.str("HOLOLAB_MAIL_URL", "") or "dummymail://"))
DEFAULT_FROM_EMAIL = env.str("HOLOLAB_MAIL_FROM", f"hololab@{urlsplit(SITE_URL).hostname}")
EMAIL_TIMEOUT = 10

AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
ACCOUNT_ADAPTER = "labsite.accounts.auth.adapters.AccountAdapter"
ACCOUNT_USER_MODEL_USERNAME_FIELD = None
ACCOUNT_LOGIN_METHODS = {"email"}
ACCOUNT_SIGNUP_FIELDS = ["email*", "password1*", "password2*"]
ACCOUNT_SIGNUP_FORM_CLASS = "labsite.accounts.auth.sign_up.NameForm"
ACCOUNT_EMAIL_VERIFICATION = "mandatory" if SENDS_MAIL else "none"
ACCOUNT_EMAIL_SUBJECT_PREFIX = ""
ACCOUNT_EMAIL_UNKNOWN_ACCOUNTS = False
ACCOUNT_LOGIN_ON_EMAIL_CONFIRMATION = ACCOUNT_LOGIN_ON_PASSWORD_RESET = ACCOUNT_SESSION_REMEMBER = True
ACCOUNT_REAUTHENTICATION_METHODS = ["password", "mfa"]
# A whole class arrives at once from one address, so guessing is stopped by the limit for each account.
ACCOUNT_RATE_LIMITS = {
    "login": "300/m/ip",
    "login_failed": "100/m/ip,5/5m/key",
    "signup": "120/m/ip",
    "reset_password": "60/m/ip,5/h/key",
    "reset_password_from_key": "120/m/ip",
}
MFA_TOTP_ISSUER = "Hololab"
MFA_TOTP_TOLERANCE = 1
MFA_ALLOW_UNVERIFIED_EMAIL = True  # Without mail, nobody can confirm an address.
SOCIALACCOUNT_ADAPTER = "labsite.accounts.auth.adapters.CampusAdapter"
SOCIALACCOUNT_EMAIL_AUTHENTICATION = SOCIALACCOUNT_EMAIL_AUTHENTICATION_AUTO_CONNECT = True
SOCIALACCOUNT_LOGIN_ON_GET = True  # The content security policy lets no form lead to another site.
if env.str("HOLOLAB_OIDC_URL", ""):
    CAMPUS = {
        "provider_id": "campus",
        "name": env.str("HOLOLAB_OIDC_NAME", "your campus account"),
        "client_id": env.str("HOLOLAB_OIDC_CLIENT_ID"),
        "secret": env.str("HOLOLAB_OIDC_SECRET"),
        "settings": {
            "server_url": env.str("HOLOLAB_OIDC_URL").rstrip("/"),
            "verified_email": env.list("HOLOLAB_OIDC_DOMAINS", default=[]),
            "token_auth_method": env.str("HOLOLAB_OIDC_AUTH_METHOD", ""),
            "oauth_pkce_enabled": True,
        },
    }
    SOCIALACCOUNT_PROVIDERS = {"openid_connect": {"APPS": [CAMPUS]}}

STATIC_URL = "/static/"
PLOTLY = Path(find_spec("plotly").origin).parent / "package_data"  # type: ignore[union-attr,arg-type]
STATICFILES_DIRS = [ASSETS / "static", ("plotly", PLOTLY)]
# Files are served from where they lie, so there is nothing to collect.
SERVESTATIC_USE_FINDERS = True
SERVESTATIC_AUTOREFRESH = DEBUG
STORAGES = {
    "default": {
        "BACKEND": env.str("HOLOLAB_STORAGE", "labsite.core.storage.WholeFileStorage"),
        "OPTIONS": env.json("HOLOLAB_STORAGE_OPTIONS", {}),
    },
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
MEDIA_ROOT = DATA / "files"

DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
DATABASES: dict[str, dict[str, Any]]
if env.str("DATABASE_URL", ""):
    DATABASES = {"default": env.db_url("DATABASE_URL")}
    DATABASES["default"].setdefault("OPTIONS", {})["pool"] = {"min_size": 1, "max_size": 16}
    DATABASES["default"]["CONN_HEALTH_CHECKS"] = True
else:
    DATABASES = {
        "default": {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": DATA / "lab.sqlite3",
            "OPTIONS": {
                "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL",
                "transaction_mode": "IMMEDIATE",
                "timeout": 60,
            },
            # An in-memory database cannot be written from several threads, as the sockets do.
            "TEST": {"NAME": DATA / "test.sqlite3"},
        }
    }

REDIS_URL = env.str("REDIS_URL", "")
CACHES: dict[str, dict[str, Any]]
CHANNEL_LAYERS: dict[str, dict[str, Any]]
if REDIS_URL:
    CELERY_BROKER_URL = REDIS_URL
    cache = {"BACKEND": "django.core.cache.backends.redis.RedisCache", "LOCATION": REDIS_URL}
    CACHES = {"default": cache, "previews": cache}
    # The core layer drops messages past its capacity; the pub/sub layer also survives a restart of Redis.
    CHANNEL_LAYERS = {
        "default": {
            "BACKEND": "channels_redis.pubsub.RedisPubSubChannelLayer",
            "CONFIG": {"hosts": [REDIS_URL]},
        }
    }
else:
    # Apart, so that previews, which are large and many, cannot push out the counts of failed sign-ins.
    cache = {"BACKEND": "django.core.cache.backends.locmem.LocMemCache"}
    CACHES = {
        "default": cache | {"LOCATION": "default", "OPTIONS": {"MAX_ENTRIES": 100_000}},
        "previews": cache | {"LOCATION": "previews"},
    }
    CELERY_BROKER_URL = "memory://localhost"
    CELERY_BROKER_TRANSPORT_OPTIONS = {"polling_interval": 0.02}
    CHANNEL_LAYERS = {
        "default": {"BACKEND": "labsite.core.channel_layer.ThreadSafeLayer", "CONFIG": {"capacity": 1000}}
    }
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_DEFAULT_QUEUE = "preview"
CELERY_TASK_ROUTES = {
    "labsite.accounts.tasks.send": {"queue": "mail"},
    "labsite.courses.tasks.return_marks": {"queue": "mail"},
    "labsite.runs.tasks.solve": {"queue": "solve"},
    "labsite.runs.tasks.fit": {"queue": "fit"},
    "labsite.weights.tasks.train": {"queue": "fit"},
    "labsite.runs.tasks.*": {"queue": "analyse"},
    "labsite.archive.tasks.stamp_seals": {"queue": "mail"},
    "labsite.archive.tasks.*": {"queue": "analyse"},
}
CELERY_WORKER_POOL = "solo"
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_WORKER_REDIRECT_STDOUTS = False
CELERY_BEAT_SCHEDULE_FILENAME = str(DATA / "beat-schedule")
CELERY_BEAT_SCHEDULE = {
    "tick": {"task": "labsite.runs.tasks.tick", "schedule": 1.0},
    "mail": {"task": "labsite.accounts.tasks.send", "schedule": 60.0},
    "archive": {"task": "labsite.archive.tasks.keep_house", "schedule": 60.0},
    "time stamps": {"task": "labsite.archive.tasks.stamp_seals", "schedule": 60.0},
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {
            "class": "labsite.core.logs.RunFormatter",
            "format": "%(asctime)s %(levelname)s %(name)s%(about)s: %(message)s",
        }
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": env.str("HOLOLAB_LOG_LEVEL", "WARNING")},
    "loggers": {
        "django": {"handlers": []},
        "django.request": {"level": "ERROR"},
        "labsite.runs": {"level": "INFO" if REDIS_URL else "NOTSET"},  # A service logs every step of a run.
    },
}
