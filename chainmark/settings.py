"""Every setting comes from the environment; docs/deploying.md lists them."""

import ssl
from pathlib import Path
from urllib.parse import urlsplit

import environ
import platformdirs
from django.conf import global_settings

from chainmark.home import BROKER, DATABASE, make_home_private, private_database, secret_key
from chainmark.sqlite import FairConnection

env = environ.Env()

# Home

HOME = Path(env.str("CHAINMARK_HOME", "") or platformdirs.user_data_dir("chainmark"))
HOME = HOME.expanduser().resolve()
make_home_private(HOME)
# Converted, copied and downloaded models go once they have not been used for this long.
CACHE_DAYS = env.int("CHAINMARK_CACHE_DAYS", 30)

# Files: uploads, snapshots, exports and trained models

MEDIA_ROOT = HOME / "files"
FILE_UPLOAD_PERMISSIONS, FILE_UPLOAD_DIRECTORY_PERMISSIONS = 0o600, 0o700
STORAGES = {**global_settings.STORAGES, "default": {"BACKEND": "chainmark.storage.WholeFiles"}}
if env.str("CHAINMARK_STORAGE_URL", ""):
    # boto3 reads the server's address and the keys from its own variables.
    _bucket = urlsplit(env.str("CHAINMARK_STORAGE_URL"))
    STORAGES["default"] = {
        "BACKEND": "storages.backends.s3.S3Storage",
        "OPTIONS": {
            "bucket_name": _bucket.netloc,
            "location": _bucket.path.strip("/"),
            "file_overwrite": False,
            # A larger file is read through a temporary file. With no limit, all of it is in memory.
            "max_memory_size": 4 * 2**20,
        },
    }

# Address and security

_site = urlsplit(env.str("CHAINMARK_URL", "") or "http://127.0.0.1:8000")
# Without the prefix, which every path from `reverse` has.
SITE_URL = f"{_site.scheme}://{_site.netloc}"
FORCE_SCRIPT_NAME = _site.path.rstrip("/")

DEBUG = False
SECRET_KEY = env.str("CHAINMARK_SECRET_KEY", "") or secret_key(HOME)
ALLOWED_HOSTS = ["127.0.0.1", "localhost", _site.hostname or ""]
CSRF_TRUSTED_ORIGINS = [SITE_URL]
SESSION_COOKIE_PATH = CSRF_COOKIE_PATH = FORCE_SCRIPT_NAME or "/"
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = _site.scheme == "https"
if SECURE_SSL_REDIRECT:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_HOST = _site.netloc
    SECURE_REDIRECT_EXEMPT = [r"(^|/)(health|ready)/$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 60 * 60
# They ask for HSTS on every subdomain, and in browsers' own lists. That is for a domain's owner.
SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]
# How many proxies add to X-Forwarded-For, by which sign-ins are limited. TLS takes one.
ALLAUTH_TRUSTED_PROXY_COUNT = env.int("CHAINMARK_PROXIES", int(SECURE_SSL_REDIRECT))
# Cookies ignore the port, so Django's usual names would clash with other sites on this host.
SESSION_COOKIE_NAME = "chainmark_session"
CSRF_COOKIE_NAME = "chainmark_csrf"

# Database

if env.str("DATABASE_URL", ""):
    _database = env.db_url("DATABASE_URL")
else:
    _database = {"ENGINE": "django.db.backends.sqlite3", "NAME": HOME / DATABASE}
if _database["ENGINE"].endswith("sqlite3"):
    if _database["NAME"] != ":memory:":
        private_database(Path(_database["NAME"]))
    # In the default mode, a transaction that reads and then writes fails at once as "locked".
    _database["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        "factory": FairConnection,
        "init_command": "PRAGMA journal_mode=WAL",
    }
# A cursor that outlives its transaction would be lost behind a pooler such as PgBouncer.
_database["DISABLE_SERVER_SIDE_CURSORS"] = True
DATABASES = {"default": {**_database, "CONN_MAX_AGE": 60, "CONN_HEALTH_CHECKS": True}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
CACHES = {
    # In the database, so that all processes share it and none needs Redis to serve a page.
    "default": {"BACKEND": "django.core.cache.backends.db.DatabaseCache", "LOCATION": "cache"},
    # A fragment's key holds all that it shows, so no process can have a stale one.
    "template_fragments": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache"},
}

# Jobs

REDIS_URL = env.str("REDIS_URL", "")
EMBEDDED_BROKER = None if REDIS_URL else private_database(HOME / BROKER)
CELERY_BROKER_URL = REDIS_URL or f"sqla+sqlite:///{EMBEDDED_BROKER}"
CELERY_BROKER_TRANSPORT_OPTIONS = {"max_retries": 0}
if REDIS_URL:
    CELERY_BROKER_TRANSPORT_OPTIONS |= {
        # A worker whose acknowledgement fails would never ask for a message again.
        "ack_emulation": False,
        # A request that starts a job would wait for ever on a Redis that has gone silent.
        "socket_timeout": 2,
        "socket_connect_timeout": 2,
    }
if REDIS_URL.startswith("rediss://"):
    # Left to itself, kombu accepts any certificate. Options in the URL replace these.
    CELERY_BROKER_USE_SSL = {"ssl_cert_reqs": ssl.CERT_REQUIRED}
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_PUBLISH_RETRY = False
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_WORKER_PREFETCH_MULTIPLIER = 1

# Checkpoints stay on the machine that trains. Its temporary folder is often too small for them.
RUNS_ROOT = HOME / "runs"

# Named, not imported: only a worker's child process loads torch.
JOB_KINDS = {
    "import": "annotation.services.imports.tasks.run_import",
    "undo": "annotation.services.imports.undo.run_undo",
    "snapshot": "annotation.services.snapshots.tasks.run_snapshot",
    "export": "annotation.services.snapshots.tasks.run_export",
    "generation": "generation.services.tasks.run_generation",
    "continuation": "generation.services.continuations.tasks.run_continuation",
    "training": "training.services.tasks.runs.run_training",
    "memory": "training.services.tasks.memories.run_without_training",
    "evaluation": "training.services.tasks.evaluations.run_evaluation",
    "scoring": "training.services.tasks.scorings.run_scoring",
    "suggestion": "training.services.tasks.suggesters.run_suggester",
    "tryout": "training.services.tasks.tryouts.run_tryout",
    "deletion": "chainmark.deletion.tasks.run_deletion",
}
# The tables that each kind of job writes in bulk. See jobs/table_statistics.py.
_imported = ["Question", "QuestionVersion", "Chain", "Assignment", "Annotation", "Revision"]
JOB_TABLES = {
    "import": [f"annotation.{name}" for name in _imported],
    "undo": [f"annotation.{name}" for name in _imported],
    "generation": ["generation.Item", "annotation.Chain", "annotation.Assignment"],
    "evaluation": ["training.Trial"],
    "scoring": ["annotation.Score"],
    "suggestion": ["annotation.Suggestion"],
}
# Stopping one half-way would leave something that is neither there nor gone.
JOB_KINDS_THAT_MUST_FINISH = ["deletion"]
# By queue: what a worker runs when it starts. Each returns a warning, or "".
WORKER_CHECKS = {"gpu": "generation.gpus.worker_warning"}
# By queue: a context manager that a worker keeps open beside its jobs.
WORKER_SERVICES = {"cpu": "annotation.services.webhooks.sending.sending_deliveries"}
# Each is called with a job that has ended, in the transaction that ends it.
JOB_END_LISTENERS = ["chainmark.job_events.announce_job_end"]
# For runs that do more than answer a prompt. See generation/services/writers.py.
CHAIN_WRITERS = ["training.services.tasks.memories.write_from_memory"]
# For a generation that names a verifier.
VERIFIER_FINDER = "training.services.verifiers.find_verifier"
BEST_OF_N_WRITER = "training.services.tasks.best_of_n.write_best_of_n"

# Beside `chainmark`, which snapshots are stored in. Dotted paths, as some are in higher layers.
EXPORT_FORMATS = {
    "huggingface": "annotation.formats.writers.huggingface.HUGGINGFACE",
    "csv": "annotation.formats.writers.spreadsheet.CSV",
    "prompt-completion": "training.formats.PROMPT_COMPLETION",
    "preference": "training.formats.PREFERENCE",
    "unpaired-preference": "training.formats.UNPAIRED_PREFERENCE",
    "stepwise": "training.formats.STEPWISE",
    "multitask": "training.formats.MULTITASK",
    "refinement": "training.formats.REFINEMENT",
    "study": "annotation.formats.writers.study.STUDY",
    "ground-truth": "annotation.formats.writers.ground_truth.GROUND_TRUTH",
}

# The site

INSTALLED_APPS = [
    "chainmark",
    "training",
    "generation",
    "annotation",
    "jobs",
    "accounts",
    "allauth",
    "allauth.account",
    "allauth.socialaccount",
    "allauth.socialaccount.providers.openid_connect",
    "django_htmx",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "knox",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
]
MIDDLEWARE = [
    "chainmark.operations.logs.log_requests",
    "chainmark.operations.metrics.middleware.MetricsMiddleware",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "chainmark.middleware.content_security_policy",
    "chainmark.middleware.readers_time_zone",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "annotation.web.crowd.middleware.CrowdWorkerMiddleware",
    "accounts.middleware.SignInRequiredMiddleware",
    "refusals.middleware.RefusalMiddleware",
    "allauth.account.middleware.AccountMiddleware",
]
ROOT_URLCONF = "chainmark.urls"

# A checkout keeps templates/ and static/ at its root. A wheel carries them inside this package,
# where Django finds them unaided.
_root = Path(__file__).resolve().parent.parent
_is_checkout = not (_root / "chainmark" / "templates").is_dir()
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_root / "templates"] if _is_checkout else [],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "chainmark.navigation.navigation",
                "chainmark.demo.views.way_back",
            ],
            "builtins": [
                "django.contrib.humanize.templatetags.humanize",
                "django.templatetags.static",
                "annotation.web.templatetags.wording",
            ],
            "libraries": {"chains": "annotation.web.templatetags.chains"},
        },
    }
]
FORM_RENDERER = "django.forms.renderers.TemplatesSetting"
STATIC_URL = f"{FORCE_SCRIPT_NAME}/static/"
STATICFILES_DIRS = [_root / "static"] if _is_checkout else []
WHITENOISE_USE_FINDERS = True
USE_I18N = False
TIME_ZONE = env.str("CHAINMARK_TIME_ZONE", "UTC")

# Accounts

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
ACCOUNT_ADAPTER = "accounts.adapter.InvitationOnlyAdapter"
ACCOUNT_PASSWORD_RESET_TOKEN_GENERATOR = "accounts.reset_links.ResetTokens"
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_EMAIL_UNKNOWN_ACCOUNTS = False
ACCOUNT_EMAIL_SUBJECT_PREFIX = ""
# Nobody verifies an address, so it never says whose an account is.
ACCOUNT_UNIQUE_EMAIL = False
ACCOUNT_SESSION_REMEMBER = True
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = LOGOUT_REDIRECT_URL = "projects"

SOCIALACCOUNT_ADAPTER = "annotation.web.projects.single_sign_on.InvitedOnlyAdapter"
OIDC_NAME = ""
if _issuer := env.str("CHAINMARK_OIDC_ISSUER", "").rstrip("/"):
    OIDC_NAME = env.str("CHAINMARK_OIDC_NAME", "") or "single sign-on"
    _provider = {
        "provider_id": "sso",
        "name": OIDC_NAME,
        "client_id": env.str("CHAINMARK_OIDC_CLIENT_ID"),
        "secret": env.str("CHAINMARK_OIDC_CLIENT_SECRET"),
        "settings": {
            "server_url": _issuer,
            "oauth_pkce_enabled": True,
            "scope": (env.str("CHAINMARK_OIDC_SCOPES", "") or "openid profile email").split(),
        },
    }
    SOCIALACCOUNT_PROVIDERS = {"openid_connect": {"APPS": [_provider]}}

# The API

API_REQUESTS_PER_MINUTE = env.int("CHAINMARK_API_RATE", 600)
# Counted outside the database, or on SQLite every read would wait for a long import to commit.
CACHES["api_requests"] = {
    "BACKEND": "django.core.cache.backends.filebased.FileBasedCache",
    "LOCATION": str(HOME / "api-requests"),
}
KNOX_TOKEN_MODEL = "accounts.Token"
# Its migrations would make a table for the model that ours replaces.
MIGRATION_MODULES = {"knox": None}
REST_KNOX = {"AUTH_HEADER_PREFIX": "Bearer", "TOKEN_PREFIX": "cm_"}
REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["accounts.api.auth.BearerToken"],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_THROTTLE_CLASSES": ["accounts.api.auth.RateLimit"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "accounts.api.parsers.AlwaysJSON",
    "DEFAULT_PARSER_CLASSES": ["accounts.api.parsers.BoundedJSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PAGINATION_CLASS": "accounts.api.pagination.OldestFirstPagination",
    "DEFAULT_METADATA_CLASS": None,
    "DEFAULT_SCHEMA_CLASS": "accounts.api.schema.Schema",
    "EXCEPTION_HANDLER": "accounts.api.errors.error_reply",
    "URL_FORMAT_OVERRIDE": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Chainmark API",
    "DESCRIPTION": f"[Make a token]({FORCE_SCRIPT_NAME}/accounts/tokens/), and press Authorize.",
    "SERVERS": [{"url": FORCE_SCRIPT_NAME or "/"}],
    "VERSION": "1",
    "OAS_VERSION": "3.1.0",
    "SCHEMA_PATH_PREFIX": r"/api/v1(/projects/\{project\}(?=/.))?",
    "SERVE_INCLUDE_SCHEMA": False,
    "COMPONENT_SPLIT_REQUEST": True,
    "SORT_OPERATIONS": False,
    # Without its default hook, choices stay beside their fields and need no names.
    "POSTPROCESSING_HOOKS": [],
    "ENUM_GENERATE_CHOICE_DESCRIPTION": False,
}

# Webhooks

# The names, addresses and networks that they may reach besides public ones.
WEBHOOK_ALLOWED_HOSTS = env.list("CHAINMARK_WEBHOOK_ALLOWED_HOSTS", default=[])

# E-mail

SENDS_EMAIL = bool(env.str("EMAIL_URL", ""))
if SENDS_EMAIL:
    vars().update(env.email_url("EMAIL_URL"))
DEFAULT_FROM_EMAIL = env.str("EMAIL_FROM", "") or f"chainmark@{_site.hostname}"
EMAIL_TIMEOUT = 10

# Metrics

METRICS_TOKEN = env.str("CHAINMARK_METRICS_TOKEN", "").strip()

# The log

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {
            "class": "chainmark.operations.logs.Formatter",
            "format": "%(asctime)s %(levelname)s %(request_id)s %(name)s: %(message)s",
        }
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
        "chainmark": {"level": (env.str("CHAINMARK_LOG_LEVEL", "") or "WARNING").upper()},
    },
}
