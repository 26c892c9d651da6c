from django.urls import URLPattern, URLResolver, include, path, re_path

from accounts.api.views import NoSuchRoute
from chainmark import overview, views
from generation.servers.views import servers

project_pages: list[URLPattern | URLResolver] = [
    path("", overview.overview, name="overview"),
    path("", include("annotation.urls")),
    path("", include("generation.urls")),
    path("", include("training.urls")),
]

urlpatterns = [
    path("", include("annotation.projects.site_urls")),
    path("accounts/", include("accounts.urls")),
    path("setup/<str:secret>/", views.setup, name="setup"),
    path("servers/", servers, name="servers"),
    path("servers/<slug:name>/", servers, name="server"),
    path("health/", views.health, name="health"),
    path("p/<slug:slug>/", include(project_pages)),
    path("api/v1/", include("chainmark.api")),
    re_path("^api/", NoSuchRoute.as_view()),
]
