from typing import Any, cast

from django import forms
from django.db.models import Exists, OuterRef, Q

from annotation.annotations.models import Annotation
from annotation.browse.filters import Filters, OneOf
from annotation.notes.models import Note, Receipt
from annotation.notes.sending import with_an_inbox
from annotation.projects.models import Annotator, Project
from annotation.rounds.models import Round


class TextForm(forms.Form):
    text = forms.CharField(label="Note", widget=forms.Textarea({"rows": 8, "dir": "auto"}))


class NoteForm(TextForm):
    annotator = forms.ModelChoiceField(
        Annotator.objects.none(), label="To", required=False, empty_label="The team"
    )
    round = forms.ModelChoiceField(
        Round.objects.none(), label="About", required=False, empty_label="The project"
    )
    field_order = ["annotator", "round", "text"]

    def __init__(
        self, *args: Any, project: Project, about: Annotation | None, **kwargs: Any
    ) -> None:
        super().__init__(*args, **kwargs)
        people = with_an_inbox(project)
        cast(Any, self.fields["round"]).queryset = project.rounds.order_by("pk")
        if about:
            people = people.filter(annotations=about)
            self.initial["annotator"] = about.annotator_id
            del self.fields["round"]
        in_order = people.select_related("user").order_by("user__username")
        cast(Any, self.fields["annotator"]).queryset = in_order


class NoteFilters(Filters):
    def fields_for(self, project: Project) -> dict[str, forms.Field]:
        people = project.annotators.exclude(user=None).select_related("user")
        receipts = Receipt.objects.filter(note=OuterRef("pk"))
        return {
            "annotator": OneOf(
                {
                    str(each.pk): (
                        str(each),
                        Q(annotator=each) | Q(Exists(receipts.filter(user=each.user))),
                    )
                    for each in people.order_by("user__username")
                },
                label="To",
            ),
            "round": OneOf(
                {str(each.pk): (each.name, Q(round=each)) for each in project.rounds.order_by("pk")}
            ),
            "state": OneOf(
                {
                    "draft": ("Drafts", Q(is_draft=True)),
                    "sent": ("Sent", Q(is_draft=False)),
                    "unread": ("Not yet read by all", Q(Exists(receipts.filter(read_at=None)))),
                    "answered": ("Answered", Q(Exists(Note.objects.filter(parent=OuterRef("pk"))))),
                }
            ),
        }
