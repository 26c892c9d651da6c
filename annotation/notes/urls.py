from django.urls import path

from annotation.notes import views, writing_views

urlpatterns = [
    path("feedback/", views.inbox, name="inbox"),
    path("feedback/<int:pk>/", views.note, name="note"),
    path("feedback/new/", writing_views.new_note, name="new_note"),
    path("feedback/new/<int:pk>/", writing_views.new_note, name="new_note_about"),
    path("feedback/<int:pk>/edit/", writing_views.edit_report, name="edit_report"),
    path("rounds/<int:pk>/reports/", writing_views.make_reports, name="make_reports"),
]
