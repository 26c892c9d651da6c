from django.http import HttpResponse
from django.urls import path

urlpatterns = [
    path("datasets/", lambda request, **_: HttpResponse(), name="snapshots"),
    path("datasets/<int:pk>/", lambda request, **_: HttpResponse(), name="snapshot"),
]
