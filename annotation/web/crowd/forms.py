from django import forms

from annotation.models.crowd import Crowd
from annotation.services.crowd.writes import SETTINGS


class CrowdForm(forms.ModelForm):  # type: ignore[type-arg]
    class Meta:
        model = Crowd
        fields = SETTINGS
