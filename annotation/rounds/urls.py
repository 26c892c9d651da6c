from django.urls import path

from annotation.quality import views as quality_views
from annotation.rounds import planning_views, views

urlpatterns = [
    path("rounds/", views.rounds, name="rounds"),
    path("rounds/new/", planning_views.new_round, name="new_round"),
    path("rounds/new-qualification/", planning_views.new_qualification, name="new_qualification"),
    path("rounds/study-plan/", planning_views.study_plan, name="study_plan"),
    path("rounds/<int:pk>/", views.round, name="round"),
    path("rounds/<int:pk>/settings/", planning_views.round_settings, name="round_settings"),
    path("rounds/<int:pk>/delete/", planning_views.delete, name="delete_round"),
    path("rounds/<int:pk>/move/", views.move, name="move_round"),
    path("rounds/<int:pk>/release/", views.release, name="release"),
    path("rounds/<int:pk>/skips/", views.skips, name="skips"),
    path("rounds/<int:pk>/figures/", quality_views.figures, name="figures"),
    path("rounds/<int:pk>/chains/", quality_views.chains_behind, name="chains_behind"),
]
