from django.http import HttpResponse
from django.urls import path

urlpatterns = [path('questions/generate/', lambda request, **_: HttpResponse(), name='generate')]
