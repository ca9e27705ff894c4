"""Every setting comes from the environment; docs/settings.md describes them."""

import secrets
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

import environ
import platformdirs

from builder.core.catalogs import interface_languages
from builder.core.cores import CORES
from builder.core.limits import MEGABYTE, Limits
from builder.core.locking import locked
from webapp.wording import language_tag

env = environ.Env()

DATA_DIR = (
    Path(env.str("GALLEY_DATA_DIR", "") or platformdirs.user_data_path("galley")).expanduser().resolve()
)
DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
CACHE_DIR = DATA_DIR / "cache"  # this machine's own: git mirrors and API sources


def _kept_secret() -> str:
    file = DATA_DIR / "secret-key"
    with locked(DATA_DIR / "secret-key.lock"):
        if not file.exists():
            file.touch(mode=0o600)
        if not file.read_text():
            file.write_text(secrets.token_urlsafe(50))
    return file.read_text()


SECRET_KEY = env.str("GALLEY_SECRET_KEY", "") or _kept_secret()
DEBUG = env.bool("GALLEY_DEBUG", False)

# Projects
PADDLE_REPO = env.str("GALLEY_REPO", "") or "https://github.com/PaddlePaddle/docs.git"
PADDLE_CODE_REPO = env.str("GALLEY_CODE_REPO", "") or "https://github.com/PaddlePaddle/Paddle.git"
PADDLE_API_SOURCE = env.str("GALLEY_API_SOURCE", "") or "paddlepaddle"
FETCH_SECONDS = env.float("GALLEY_FETCH_SECONDS", 300)
REMOTE_PICTURES = env.bool("GALLEY_REMOTE_PICTURES", False)
LIMITS = Limits(
    page_bytes=int(env.float("GALLEY_PAGE_MB", Limits.page_bytes / MEGABYTE) * MEGABYTE),
    files_per_change=env.int("GALLEY_FILES_PER_PR", Limits.files_per_change),
    change_bytes=int(env.float("GALLEY_PR_MB", Limits.change_bytes / MEGABYTE) * MEGABYTE),
    page_seconds=env.float("GALLEY_PAGE_SECONDS", Limits.page_seconds),
    page_memory_bytes=env.int("GALLEY_PAGE_MEMORY_MB", Limits.page_memory_bytes // MEGABYTE) * MEGABYTE,
    background_niceness=env.int("GALLEY_BACKGROUND_NICENESS", Limits.background_niceness),
)
WARM_PROJECTS = env.int("GALLEY_WARM_PROJECTS", 4)  # trusted ones' builds, in each worker
WARM_PROJECTS_BYTES = env.int("GALLEY_WARM_PROJECTS_MB", 4096) * MEGABYTE
ALLOW_UNCONFINED = env.bool("GALLEY_ALLOW_UNCONFINED", False)
WORKING_TREE: Any = None  # `galley preview` sets the WorkingTree that it serves

# GitHub
GITHUB_API = env.str("GALLEY_GITHUB_API", "").rstrip("/")
GITHUB_URL = env.str("GALLEY_GITHUB_URL", "https://github.com").rstrip("/")
GITHUB_TOKEN = env.str("GALLEY_GITHUB_TOKEN", "")
GITHUB_APP_ID = env.str("GALLEY_GITHUB_APP_ID", "")
GITHUB_PRIVATE_KEY = env.str("GALLEY_GITHUB_PRIVATE_KEY", "", multiline=True)
GITHUB_WEBHOOK_SECRET = env.str("GALLEY_GITHUB_WEBHOOK_SECRET", "")
GITHUB_CLIENT_ID = env.str("GALLEY_GITHUB_CLIENT_ID", "")
GITHUB_CLIENT_SECRET = env.str("GALLEY_GITHUB_CLIENT_SECRET", "")
GITHUB_POLL_SECONDS = env.float("GALLEY_GITHUB_POLL_SECONDS", 0)  # 0: by whether webhooks are set up
GITHUB_DORMANT_DAYS = env.float("GALLEY_GITHUB_DORMANT_DAYS", 0)  # 0: none is dormant
GITHUB_WRITE_PAUSE_SECONDS = env.float("GALLEY_GITHUB_WRITE_PAUSE_SECONDS", 1)

# Mail
MAIL_URL = env.str("GALLEY_MAIL_URL", "").strip()
MAIL_FROM = env.str("GALLEY_MAIL_FROM", "").strip()
MAIL_DELAY_SECONDS = env.float("GALLEY_MAIL_DELAY_SECONDS", 60)

# Operation
DISK_BUDGET_BYTES = int(env.float("GALLEY_DISK_BUDGET_MB", 2048) * MEGABYTE)
IDLE_BUILD_DAYS = env.float("GALLEY_IDLE_BUILD_DAYS", 30)
CLIENT_QUOTA_BYTES = int(env.float("GALLEY_CLIENT_QUOTA_MB", 150) * MEGABYTE)  # in a day; 0 is no limit
INSTANCE_QUOTA_BYTES = int(env.float("GALLEY_INSTANCE_QUOTA_MB", 10240) * MEGABYTE)
METRICS_TOKEN = env.str("GALLEY_METRICS_TOKEN", "")

# Addresses
PUBLIC_URL = env.str("GALLEY_PUBLIC_URL", "").rstrip("/")
PREVIEW_DOMAIN = env.str("GALLEY_PREVIEW_DOMAIN", "localhost").lower()
ALLOWED_HOSTS = [
    "localhost",
    "127.0.0.1",
    "[::1]",
    f".{PREVIEW_DOMAIN}",
    *env.list("GALLEY_ALLOWED_HOSTS", default=[]),
]
if PUBLIC_URL:
    ALLOWED_HOSTS.append(urlsplit(PUBLIC_URL).hostname)
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
if PUBLIC_URL.startswith("https:"):
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = True
    SECURE_REDIRECT_EXEMPT = ["^healthz$", "^metrics$"]  # asked from inside, past the proxy
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True

# Accounts
PRIVATE = env.bool("GALLEY_PRIVATE", False)
PROXY_COUNT = env.int("GALLEY_PROXY_COUNT", 1 if PUBLIC_URL.startswith("https:") else 0)
RATE_LIMITS = {  # a minute, for one account or address; 0 is no limit
    "sign-in": env.int("GALLEY_SIGN_INS_PER_MINUTE", 20),
    "build": env.int("GALLEY_BUILDS_PER_MINUTE", 600),
    "render": env.int("GALLEY_RENDERS_PER_MINUTE", 3000),
    "comment": env.int("GALLEY_COMMENTS_PER_MINUTE", 600),
}
AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "webapp.accounts.passwords.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
    {"NAME": "django.contrib.auth.password_validation.NumericPasswordValidator"},
]
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "/"
SESSION_COOKIE_NAME = "galley_session"  # other servers on localhost share its cookies
if PUBLIC_URL.startswith("https:") and PREVIEW_DOMAIN != "localhost":
    # A preview host runs a project's scripts, and no other host can set a cookie with such a name.
    SESSION_COOKIE_NAME, CSRF_COOKIE_NAME = "__Host-galley_session", "__Host-csrftoken"
SESSION_COOKIE_AGE = 30 * 24 * 3600
CSRF_FAILURE_VIEW = "webapp.accounts.middleware.refuse_forgery"
ACCOUNT_ADAPTER = "webapp.accounts.adapters.AccountAdapter"
ACCOUNT_SIGNUP_FIELDS = ["username*", "password1*", "password2*"]
ACCOUNT_USERNAME_VALIDATORS = "webapp.accounts.models.NAME_VALIDATORS"
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_SESSION_REMEMBER = True
ACCOUNT_RATE_LIMITS = False  # allauth's own count in each process apart
SOCIALACCOUNT_ADAPTER = "webapp.github.sign_in.SocialAccountAdapter"
SOCIALACCOUNT_STORE_TOKENS = False
SOCIALACCOUNT_QUERY_EMAIL = False

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "ninja",
    "webapp.jobs",
    "webapp.quotas",
    "webapp.accounts",
    "webapp.previews",
    "webapp.site",
    "webapp.reviews",
    "webapp.drafts",
    "webapp.github",
    "webapp.notifications",
    "webapp.inbox",
    "webapp.operations",
    # After Galley's apps, whose templates replace theirs.
    "allauth",
    "allauth.account",
    "allauth.socialaccount",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "webapp.static_files.StaticFiles",
    "webapp.middleware.content_security_policy",
    "webapp.site.hosts.preview_hosts",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "webapp.middleware.refuse_large_bodies",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "webapp.middleware.ExplainErrors",
    "webapp.accounts.middleware.Gate",
    "webapp.previews.guard.PrivateProjects",
]
ROOT_URLCONF = "webapp.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [Path(__file__).parent / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": ["django.templatetags.static", "webapp.template_tags"],
            "context_processors": [
                "django.template.context_processors.request",
                "django.template.context_processors.i18n",
                "django.contrib.messages.context_processors.messages",
                "webapp.previews.working_tree.template_context",
            ],
        },
    }
]
# JSON may spend six bytes on a character that UTF-8 writes in three.
DATA_UPLOAD_MAX_MEMORY_SIZE = 3 * LIMITS.page_bytes + MEGABYTE

LANGUAGE_CODE = "en"
LANGUAGES = [(language_tag(each), each) for each in interface_languages()]
TIME_ZONE = "UTC"

STATIC_URL = "/static/"
# Static files are served from the installed package as they are, with no collection step.
WHITENOISE_USE_FINDERS = True
WHITENOISE_MAX_AGE = 0
STORAGES = {
    "default": {
        "BACKEND": "webapp.storage.AtomicFileStorage",
        "OPTIONS": {"location": env.str("GALLEY_STORAGE_DIR", "") or DATA_DIR / "storage"},
    },
    "staticfiles": {"BACKEND": "webapp.static_files.VersionedStorage"},
}

if bucket := env.str("GALLEY_S3_BUCKET", ""):  # boto3 reads its own AWS_* variables
    STORAGES["default"] = {"BACKEND": "storages.backends.s3.S3Storage", "OPTIONS": {"bucket_name": bucket}}

DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
_database = env.db_url_config(url) if (url := env.str("DATABASE_URL", "")) else {}
if "sqlite" in _database.get("ENGINE", "sqlite"):
    _database = {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / "galley.sqlite3"} | _database
    _database["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL",
    }
DATABASES = {"default": _database | {"CONN_MAX_AGE": 60, "CONN_HEALTH_CHECKS": True}}

# Workers are threads: pages are built in children, and the threads share one index.
WORKER_THREADS = {
    "interactive": env.int("GALLEY_INTERACTIVE_THREADS", 8),
    "bulk": env.int("GALLEY_BULK_THREADS", 2 * (min(CORES, 8) + 1)),  # one build may take half
}
WEB_PROCESSES = env.int("GALLEY_WEB_PROCESSES", 2)
WORKER_SILENCE_SECONDS = env.float("GALLEY_WORKER_SILENCE_SECONDS", 20)

CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_DB_REUSE_MAX = 1000  # or Celery would connect anew for every job
CELERY_BROKER_TRANSPORT_OPTIONS: dict[str, object]
CELERY_TASK_PUBLISH_RETRY = False  # workers find the job without its message
if REDIS_URL := env.str("REDIS_URL", ""):
    _redis = urlsplit(REDIS_URL)
    # Celery's own default for TLS is to trust any certificate.
    _checks = {"ssl_cert_reqs": "required"} if _redis.scheme == "rediss" else {}
    CELERY_BROKER_URL = _redis._replace(query=urlencode(_checks | dict(parse_qsl(_redis.query)))).geturl()
    CELERY_BROKER_TRANSPORT_OPTIONS = {"socket_timeout": 2, "socket_connect_timeout": 2, "max_retries": 0}
else:
    CELERY_BROKER_URL = "filesystem://localhost"
    CELERY_BROKER_TRANSPORT = "webapp.jobs.broker:Transport"
    CELERY_BROKER_TRANSPORT_OPTIONS = {"folder": str(DATA_DIR / "broker")}

_LOG_FIELDS = "%(asctime)s %(levelname)s %(name)s %(message)s"
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {"format": _LOG_FIELDS},
        "json": {"class": "pythonjsonlogger.json.JsonFormatter", "format": _LOG_FIELDS},
    },
    "handlers": {
        "console": {"class": "logging.StreamHandler", "formatter": env.str("GALLEY_LOG_FORMAT", "plain")}
    },
    "root": {"handlers": ["console"], "level": env.str("GALLEY_LOG_LEVEL", "WARNING").upper()},
    "loggers": {"django": {"handlers": [], "level": "ERROR"}},
}
