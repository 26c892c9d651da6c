import os

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "chainmark.settings")

app = Celery("chainmark", include=["jobs.worker"])
app.config_from_object("django.conf:settings", namespace="CELERY")
app.set_default()
