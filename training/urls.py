from django.urls import path

from training import views

urlpatterns = [
    path("models/", views.runs, name="runs"),
    path("models/<int:pk>/", views.run, name="run"),
    path("models/<int:pk>/download/", views.download, name="run_download"),
]
