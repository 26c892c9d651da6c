from django.urls import URLPattern, URLResolver, include, path, re_path

from accounts.api.views import NoSuchRoute
from annotation.log.views import site_log
from chainmark import overview, views
from chainmark.deletion.views import delete
from chainmark.operating import views as operating
from chainmark.people.views import people, person
from generation.servers.views import servers

project_pages: list[URLPattern | URLResolver] = [
    path("", overview.overview, name="overview"),
    path("settings/delete/", delete, name="delete_project"),
    path("", include("annotation.urls")),
    path("", include("generation.urls")),
    path("", include("training.urls")),
]

handler500 = operating.server_error
urlpatterns = [
    path("", include("annotation.projects.site_urls")),
    path("accounts/", include("accounts.urls")),
    path("setup/<str:secret>/", views.setup, name="setup"),
    path("people/", people, name="people"),
    path("people/<int:pk>/", person, name="person"),
    path("workers/", operating.workers, name="workers"),
    path("workers/jobs/<int:pk>/", operating.job, name="job"),
    path("log/", site_log, name="site_log"),
    path("servers/", servers, name="servers"),
    path("servers/<slug:name>/", servers, name="server"),
    path("health/", operating.health, name="health"),
    path("ready/", operating.ready, name="ready"),
    path("p/<slug:slug>/", include(project_pages)),
    path("api/v1/", include("chainmark.api")),
    re_path("^api/", NoSuchRoute.as_view()),
]
