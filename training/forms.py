from dataclasses import fields
from typing import Any

from django import forms

from annotation.projects.models import Project
from annotation.snapshots.models import Snapshot
from annotation.text.counts import counted
from generation.catalogue import usable_models
from generation.forms import ModelChoiceForm
from generation.starting import DEFAULT_MODEL
from training.config import TrainingConfig
from training.examples import Method
from training.models import METHODS
from training.starting import DEFAULT_SEED, LARGEST_SEED


class SnapshotField(forms.ModelChoiceField):  # type: ignore[type-arg]
    def label_from_instance(self, obj: Snapshot) -> str:
        return f"{obj} ({counted(obj.annotation_count, 'annotation')})"


class RunForm(ModelChoiceForm):
    method = forms.TypedChoiceField(
        choices=METHODS,
        coerce=Method,
        help_text="A multitask model answers questions and judges chains. "
        "A refinement model corrects the chain that it is given.",
    )
    snapshot = SnapshotField(
        Snapshot.objects.none(), required=False, empty_label="A new one, of everything that counts"
    )
    field_order = ["method", "snapshot"]

    def __init__(self, *args: Any, project: Project) -> None:
        super().__init__(*args, models=usable_models(project), initial={"model": DEFAULT_MODEL})
        self.fields["model"].label = "Base model"
        snapshot = self.fields["snapshot"]
        assert isinstance(snapshot, SnapshotField)
        snapshot.queryset = project.snapshots.exclude(frozen_at=None).order_by("-pk")


class SettingsForm(forms.Form):
    """A field for each of TrainingConfig's. One that is left empty takes its default."""

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        for setting in fields(TrainingConfig):
            described: dict[str, Any] = {
                "label": setting.metadata["label"],
                "help_text": setting.metadata["help"],
                "initial": setting.default,
                "required": False,
            }
            if setting.type is float:
                field = forms.FloatField(min_value=1e-9, max_value=1, **described)
                self.fields[setting.name] = field
            else:
                whole = forms.IntegerField(min_value=1, max_value=10**7, **described)
                self.fields[setting.name] = whole
        self.fields["seed"] = forms.IntegerField(
            min_value=0,
            max_value=LARGEST_SEED,
            initial=DEFAULT_SEED,
            required=False,
            help_text="It fixes the order of the examples and the dropout.",
        )

    @property
    def config(self) -> TrainingConfig:
        given = {name: value for name, value in self.cleaned_data.items() if value}
        given.pop("seed", None)
        return TrainingConfig(**given)

    @property
    def chosen_seed(self) -> int:
        return int(self.cleaned_data["seed"] or DEFAULT_SEED)
