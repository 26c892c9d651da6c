from django.http import HttpResponse
from django.urls import include, path

urlpatterns = [
    path("", include(f"annotation.{s}.urls")) for s in ("projects", "imports", "snapshots")
] + [
    *[
        path(n + "/", lambda request, **_: HttpResponse(), name=n)
        for n in [
            "review",
            "guidelines",
            "inbox",
            "questions",
            "chains",
            "new_round",
            "rounds",
            "annotate",
            "my_work",
            "annotations",
        ]
    ],
    *[
        path(n + "s/<int:pk>/", lambda request, **_: HttpResponse(), name=n)
        for n in ["question", "chain", "annotation", "round", "note"]
    ],
]
