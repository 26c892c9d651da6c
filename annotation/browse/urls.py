from django.urls import path

from annotation.browse import lists, views

urlpatterns = [
    path("questions/", lists.questions, name="questions"),
    path("questions/<int:pk>/", views.question, name="question"),
    path("questions/chains/", lists.chains, name="chains"),
    path("questions/chains/<int:pk>/", views.chain, name="chain"),
    path("questions/annotations/", lists.annotations, name="annotations"),
    path("questions/annotations/<int:pk>/", views.annotation, name="annotation"),
]
