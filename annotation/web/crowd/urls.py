from django.urls import path

from annotation.web.crowd import views, worker_views

# Outside any one project.
worker_urlpatterns = [
    path("crowd/resume/<slug:secret>/", worker_views.resume, name="crowd_resume"),
    path("crowd/<slug:key>/", worker_views.link, name="crowd_link"),
]

urlpatterns = [
    path("rounds/<int:pk>/crowd/", views.crowd, name="crowd"),
    path("rounds/<int:pk>/crowd/settings/", views.crowd_settings, name="crowd_settings"),
    path("rounds/<int:pk>/crowd/switch/", views.switch, name="switch_crowd"),
    path("rounds/<int:pk>/crowd/download/", views.download, name="download_crowd"),
    path("rounds/crowd-workers/<int:pk>/", views.worker, name="crowd_worker"),
]
