from django.urls import include, path

SUBJECTS = [
    *("log", "projects", "questions", "annotations", "guidelines", "gold", "notes", "quality"),
    *("rounds", "editor", "review", "imports", "snapshots", "suggestions", "webhooks", "crowd"),
]

urlpatterns = [path("", include(f"annotation.web.{subject}.urls")) for subject in SUBJECTS]
