from django import forms

from annotation.models.webhooks import EventType


class WebhookForm(forms.Form):
    url = forms.CharField(
        label="URL",
        max_length=2000,
        widget=forms.URLInput({"placeholder": "https://example.org/hooks/chainmark"}),
        help_text="A public address, or one that a site admin has allowed.",
    )
    events = forms.MultipleChoiceField(
        label="Send an event when",
        choices=EventType.choices,
        initial=EventType.values,
        widget=forms.CheckboxSelectMultiple,
    )
