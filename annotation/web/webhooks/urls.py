from django.urls import path

from annotation.web.webhooks import views

urlpatterns = [
    path("webhooks/", views.webhooks, name="webhooks"),
    path("webhooks/<int:pk>/", views.webhook, name="webhook"),
    path("webhooks/<int:pk>/settings/", views.webhook_settings, name="webhook_settings"),
]
