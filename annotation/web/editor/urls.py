from django.urls import path

from annotation.web.editor import views, workspace

urlpatterns = [
    path("annotate/", views.annotate, name="annotate"),
    path("annotate/<uuid:key>/", views.editor, name="editor"),
    path("annotate/<uuid:key>/save/", views.save, name="save"),
    path("annotate/<uuid:key>/submit/", views.submit, name="submit"),
    path("annotate/<uuid:key>/reserve/", views.reserve, name="reserve"),
    path("annotate/<uuid:key>/skip/", views.skip, name="skip"),
    path("annotate/<uuid:key>/dispute/", views.dispute, name="dispute"),
    path("annotate/<uuid:key>/hand-in/", views.hand_in, name="hand_in"),
    path("annotate/<uuid:key>/convert/", views.convert, name="convert"),
    path("render/", workspace.render_texts, name="render"),
    path("my-work/", views.my_work, name="my_work"),
    path("my-work/<uuid:key>/", views.reviewed_work, name="reviewed_work"),
]
