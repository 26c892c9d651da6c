import os
import sys

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "chainmark.settings")

_path = sys.path.copy()
app = Celery("chainmark", include=["jobs.worker"])
# It has put the current folder first, where a user's own training.py would shadow the package.
sys.path[:] = _path

app.config_from_object("django.conf:settings", namespace="CELERY")
app.set_default()
