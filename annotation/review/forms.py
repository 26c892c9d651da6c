from typing import Any

from django import forms

from annotation.questions.models import Question
from annotation.review.models import Verdict
from annotation.templatetags.wording import as_answer
from annotation.text.answers import options_for


class RevisionForm(forms.Form):
    """Each decision names the revision that the lead has read."""

    revision = forms.IntegerField()


class CommentForm(RevisionForm):
    comment = forms.CharField(required=False)


class VerdictForm(CommentForm):
    verdict = forms.TypedChoiceField(choices=Verdict.choices, coerce=Verdict)


class ListedForm(forms.Form):
    listed_at = forms.DateTimeField()


class SettlementForm(forms.Form):
    reference = forms.CharField(label="The right answer", widget=forms.TextInput({"dir": "auto"}))
    reason = forms.CharField(
        label="Why",
        required=False,
        widget=forms.Textarea({"rows": 2, "dir": "auto"}),
        help_text="Whoever disputed it is told. A change works the flags out again, and retires "
        "any gold item that gives another answer.",
    )

    def __init__(self, data: Any = None, *, question: Question) -> None:
        super().__init__(data, initial={"reference": question.reference})
        if options := options_for(question.project.kind, question.choices):
            choices = [(option, as_answer(option)) for option in options]
            self.fields["reference"].widget = forms.RadioSelect(choices=choices)
