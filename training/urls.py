from django.http import HttpResponse
from django.urls import path

urlpatterns = [path("models/", lambda request, **_: HttpResponse(), name="runs")]
