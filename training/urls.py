from django.urls import path

from training import views
from training.evaluation import views as evaluation_views

urlpatterns = [
    path("models/", views.runs, name="runs"),
    path("models/<int:pk>/", views.run, name="run"),
    path("models/<int:pk>/download/", views.download, name="run_download"),
    path("models/<int:pk>/evaluate/", evaluation_views.evaluate, name="evaluate"),
    path("models/evaluations/<int:pk>/", evaluation_views.evaluation, name="evaluation"),
]
