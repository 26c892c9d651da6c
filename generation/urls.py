from django.urls import path

from generation import views

urlpatterns = [
    path("questions/generate/", views.generate, name="generate"),
    path("questions/generate/<int:pk>/", views.generation, name="generation"),
    path("questions/prompt/", views.prompt, name="prompt"),
    path("questions/prompt/<int:version>/", views.prompt_version, name="prompt_version"),
]
