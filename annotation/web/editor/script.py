"""The editor's modules as one script, so that a cold page needs few requests and no build step."""

import re
from functools import cache
from pathlib import Path

from django.contrib.auth.decorators import login_not_required
from django.contrib.staticfiles import finders
from django.http import HttpRequest, HttpResponse
from django.views.decorators.cache import cache_control
from django.views.decorators.http import conditional_page, require_safe

# Each after those that it imports. They share one scope, so their top-level names must differ.
MODULES = [
    "dom",
    "correction",
    "workspace",
    "drafts",
    "screen",
    "doubts",
    "presses",
    "submitting",
    "editor",
]
# Imports, lines of comment and indentation. So no string in a module may span lines.
_LEFT_OUT = re.compile(r"^(?:import \{.*;\n| *//.*\n| */\*\*.*\*/\n| +)", re.MULTILINE)


@cache
def _joined() -> str:
    paths = (Path(str(finders.find(f"editor/{name}.js"))) for name in MODULES)
    return "\n".join(_LEFT_OUT.sub("", path.read_text(encoding="utf-8")) for path in paths)


@login_not_required
@require_safe
# As long as WhiteNoise lets a browser keep the other static files.
@cache_control(public=True, max_age=60)
@conditional_page
def editor_script(request: HttpRequest) -> HttpResponse:
    return HttpResponse(_joined(), content_type="text/javascript; charset=utf-8")
