from django.urls import include, path

# Addresses are tried in this order, and most requests are the editor's.
SUBJECTS = [
    *("editor", "log", "projects", "questions", "annotations", "guidelines", "gold", "notes"),
    *("quality", "rounds", "review", "imports", "snapshots", "suggestions", "webhooks"),
    "crowd",
]

urlpatterns = [path("", include(f"annotation.web.{subject}.urls")) for subject in SUBJECTS]
