from dataclasses import fields
from typing import Any

from django import forms

from training.evaluation.config import EvaluationConfig
from training.starting import LARGEST_SEED


class EvaluationForm(forms.Form):
    """A field for each of EvaluationConfig's. One that is left empty takes its default."""

    limit = forms.IntegerField(
        label="Most questions",
        min_value=1,
        max_value=LARGEST_SEED,
        required=False,
        help_text="A fixed sample of the test split, and as many annotations. Empty, it takes all.",
    )
    samples = forms.IntegerField(min_value=1, max_value=64)
    weight = forms.FloatField(min_value=0, max_value=1)
    rounds = forms.IntegerField(min_value=1, max_value=20)
    seed = forms.IntegerField(min_value=0, max_value=LARGEST_SEED)

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        for setting in fields(EvaluationConfig):
            field = self.fields[setting.name]
            field.label, field.help_text = setting.metadata["label"], setting.metadata["help"]
            field.initial, field.required = setting.default, False

    @property
    def arguments(self) -> dict[str, Any]:
        """For `start_evaluation`."""
        given = {name: value for name, value in self.cleaned_data.items() if value is not None}
        return {"limit": given.pop("limit", None), "config": EvaluationConfig(**given)}
