from django.urls import path

from annotation.projects import team_views, views

urlpatterns = [
    path("settings/", views.project_settings, name="project_settings"),
    path("settings/new-error-type/", views.error_type, name="new_error_type"),
    path("settings/error-types/<slug:key>/", views.error_type, name="error_type"),
    path("team/", team_views.team, name="team"),
    path("team/<int:pk>/", team_views.member, name="member"),
    path(
        "team/invitations/<int:pk>/withdraw/",
        team_views.withdraw_invitation,
        name="withdraw_invitation",
    ),
]
