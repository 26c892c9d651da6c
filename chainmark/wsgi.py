import gc
import os
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIEnvironment

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.urls import reverse

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "chainmark.settings")
_django = get_wsgi_application()
# Load every view now, so that the first request need not. These objects last as long as the
# process, and each search of them for garbage would hold a request up.
reverse("projects")
gc.freeze()
gc.set_threshold(10_000)


def application(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
    """Take off the site's prefix, which Django expects a proxy to have done, and not all do."""
    path, prefix = environ["PATH_INFO"], settings.FORCE_SCRIPT_NAME
    if f"{path}/".startswith(f"{prefix}/"):
        environ["PATH_INFO"] = path.removeprefix(prefix)
    return _django(environ, start_response)
