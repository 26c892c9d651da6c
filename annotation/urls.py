from django.urls import include, path

SUBJECTS = [
    *("projects", "imports", "browse", "rounds", "guidelines", "editor"),
    *("review", "notes", "gold", "snapshots", "log"),
]

urlpatterns = [path("", include(f"annotation.{subject}.urls")) for subject in SUBJECTS]
