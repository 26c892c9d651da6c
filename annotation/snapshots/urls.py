from django.urls import path

from annotation.snapshots import views

urlpatterns = [
    path("datasets/", views.snapshots, name="snapshots"),
    path("datasets/<int:pk>/", views.snapshot, name="snapshot"),
    path("datasets/<int:pk>/download/", views.download_snapshot, name="download_snapshot"),
    path("datasets/<int:pk>/<slug:format>/", views.export, name="export"),
    path(
        "datasets/<int:pk>/<slug:format>/download/", views.download_export, name="download_export"
    ),
]
