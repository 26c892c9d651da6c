from django.http import HttpResponse
from django.urls import path

urlpatterns = [path('questions/import/', lambda request, **_: HttpResponse(), name='import')]
