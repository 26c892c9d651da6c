from django.urls import path

from annotation.projects import team_views, views

urlpatterns = [
    path("", views.projects, name="projects"),
    path("projects/new/", views.new_project, name="new_project"),
    path("join/<str:secret>/", team_views.join, name="join"),
]
