from django.http import HttpResponse
from django.urls import path

urlpatterns = [*[path(n+'/', lambda request, **_: HttpResponse(), name=n) for n in 'review guidelines inbox overview questions rounds team project_settings annotate my_work annotations'.split()], path('questions/<int:pk>/', lambda request, **_: HttpResponse(), name='question')]
