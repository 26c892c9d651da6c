from django.http import HttpResponse
from django.urls import include, path

project_pages = [
    path("", include("annotation.urls")),
    path("", include("annotation.imports.urls")),
    path("", include("annotation.snapshots.urls")),
    path("", include("generation.urls")),
    path("", include("training.urls")),
]

urlpatterns = [
    path("", lambda r: HttpResponse(), name="projects"),
    path("accounts/", include("allauth.account.urls")),
    path("p/<slug:slug>/", include(project_pages)),
]
