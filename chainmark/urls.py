from django.urls import URLPattern, URLResolver, include, path, re_path

from accounts.api.views import NoSuchRoute
from annotation.web.crowd.urls import worker_urlpatterns
from annotation.web.editor.script import editor_script
from annotation.web.log.views import site_log
from annotation.web.projects.urls import site_urlpatterns
from chainmark import overview, views
from chainmark.deletion.views import delete
from chainmark.demo.views import tour
from chainmark.operations import views as operations
from chainmark.people.views import people, person
from generation.web.servers.views import servers

project_pages: list[URLPattern | URLResolver] = [
    path("", overview.overview, name="overview"),
    path("tour/", tour, name="tour"),
    path("settings/delete/", delete, name="delete_project"),
    path("", include("annotation.web.urls")),
    path("", include("generation.web.urls")),
    path("", include("training.web.urls")),
]

handler500 = operations.server_error
urlpatterns = [
    path("", include(site_urlpatterns)),
    path("", include(worker_urlpatterns)),
    path("accounts/", include("accounts.urls")),
    path("setup/<str:secret>/", views.setup, name="setup"),
    path("people/", people, name="people"),
    path("people/<int:pk>/", person, name="person"),
    path("workers/", operations.workers, name="workers"),
    path("workers/jobs/<int:pk>/", operations.job, name="job"),
    path("log/", site_log, name="site_log"),
    path("servers/", servers, name="servers"),
    path("servers/<slug:name>/", servers, name="server"),
    path("health/", operations.health, name="health"),
    path("ready/", operations.ready, name="ready"),
    path("editor.js", editor_script, name="editor_script"),
    path("p/<slug:slug>/", include(project_pages)),
    path("api/v1/", include("chainmark.api")),
    re_path("^api/", NoSuchRoute.as_view()),
]
