from typing import Any, cast

from django import forms
from django.db.models import Q

from annotation.models.projects import Project, Role
from annotation.models.questions import Split
from annotation.models.rounds import Round
from annotation.services.rounds.sampling import PRIORITIES
from annotation.web.filters import METADATA_HELP
from annotation.web.questions.filters import model_choices

LARGEST = 10**9


def seed_field() -> forms.IntegerField:
    help_text = "The same seed draws the same chains."
    return forms.IntegerField(initial=0, min_value=0, max_value=LARGEST, help_text=help_text)


class TeamField(forms.ModelMultipleChoiceField):  # type: ignore[type-arg]
    def clean(self, value: Any) -> Any:
        try:
            return super().clean(value)
        except OverflowError as error:
            # Django passes the ids to SQLite as they come, however large.
            raise forms.ValidationError("Choose the team from the list.") from error


class RoundForm(forms.ModelForm):  # type: ignore[type-arg]
    """A round's settings, without those that do not apply or can no longer change."""

    kind = forms.ChoiceField(
        choices=[(kind.value, kind.label) for kind in (Round.Kind.PILOT, Round.Kind.BATCH)],
        help_text="Closing a pilot drafts a report for each annotator.",
    )

    class Meta:
        model = Round
        fields = [
            *("name", "kind", "annotators_per_chain", "overlap", "pass_score", "team"),
            *("gold_every", "qualification", "takes_new_chains"),
        ]
        labels = {
            "overlap": "For this percentage of chains",
            "pass_score": "Percentage needed to pass",
            "gold_every": "Mix in gold: one chain in",
            "qualification": "Only for those who have passed",
            "takes_new_chains": "Take in new chains as they are generated or imported",
        }
        help_texts = {
            "name": "If empty, the round gets a numbered name.",
            "overlap": "The rest get one annotator.",
            "pass_score": "",
            "team": "Tick nobody to include all annotators, even those who join later.",
            "gold_every": "Leave it empty for none.",
            "qualification": "",
        }
        field_classes = {"team": TeamField}
        widgets = {"team": forms.CheckboxSelectMultiple}

    def __init__(self, data: Any, *, instance: Round) -> None:
        super().__init__(data, instance=instance)
        project = instance.project
        is_member = Q(user__in=project.members(Role.ANNOTATOR), hired_for=None)
        # A former member stays on the list, or saving might open the round to everyone.
        is_named = Q(pk__in=instance.team.all()) if instance.pk else Q()
        people = project.annotators.filter(is_member | is_named)
        self._offer("team", people.select_related("user").order_by("user__username"))
        self._offer("qualification", project.rounds.filter(kind=Round.Kind.QUALIFICATION))
        cast(Any, self.fields["qualification"]).empty_label = "No pass is needed"
        self.fields["team"].required = False
        self.fields["pass_score"].required = True
        for name in self._left_out(instance):
            del self.fields[name]

    def _offer(self, name: str, rows: Any) -> None:
        cast(Any, self.fields[name]).queryset = rows

    def _left_out(self, round: Round) -> set[str]:
        if round.is_qualification:
            return set(self.fields) - {"name", "pass_score", "team"}
        left_out = {"pass_score", "kind"} if round.pk else {"pass_score"}
        if round.state != Round.State.DRAFT:
            left_out |= {"annotators_per_chain", "overlap"}
        if not cast(Any, self.fields["qualification"]).queryset.exists():
            left_out.add("qualification")
        return left_out


class ChainSampleForm(forms.Form):
    """The fields of a `Choice`."""

    size = forms.IntegerField(
        label="How many",
        min_value=1,
        max_value=LARGEST,
        required=False,
        help_text="A random sample. Leave it empty for all that pass the filters below.",
    )
    seed = seed_field()
    first = forms.ChoiceField(
        label="Serve first",
        choices=[("", "None: in random order"), *PRIORITIES.items()],
        required=False,
        help_text="Sorts by a trained model’s scores. A number above takes the top chains.",
    )
    split = forms.ChoiceField(choices=[("", "Any"), *Split.choices], required=False)
    model = forms.ChoiceField(required=False)
    answer = forms.ChoiceField(
        label="The model’s answer",
        choices=[("", "Any"), ("right", "Matches the reference"), ("wrong", "Does not match it")],
        required=False,
    )
    search = forms.CharField(label="Containing the text", max_length=500, required=False)
    metadata = forms.CharField(max_length=500, required=False, help_text=METADATA_HELP)
    only_parsed = forms.BooleanField(label="Only chains with an answer and steps", required=False)
    takes_used = forms.BooleanField(
        label="Also chains that are annotated or wait in another round", required=False
    )

    def __init__(self, data: Any, *, project: Project) -> None:
        super().__init__(data)
        cast(Any, self.fields["model"]).choices = [("", "Any"), *model_choices(project)]


class ItemsForm(forms.Form):
    size = forms.IntegerField(
        label="How many gold items",
        min_value=1,
        max_value=LARGEST,
        required=False,
        help_text="Everyone gets the same items. Leave it empty to take half, so that the "
        "rest can be mixed into later rounds.",
    )


class StudyPlanForm(forms.Form):
    pilot_annotators = forms.IntegerField(
        label="Annotators per chain in the pilots",
        initial=2,
        min_value=1,
        max_value=50,
        help_text="Two or more let you measure agreement. The batch has one.",
    )
    seed = seed_field()


class ReleaseForm(forms.Form):
    annotator = forms.IntegerField(required=False, min_value=1, max_value=2**62)
