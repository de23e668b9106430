import re
from typing import Any

from django import forms

import hologen


class NoteForm(forms.Form):
    text = forms.CharField(max_length=10_000)
    revises = forms.IntegerField(required=False)


class NumbersField(forms.CharField):
    """Numbers with spaces or commas between them, each checked by another field."""

    def __init__(self, each: forms.Field, **options: Any) -> None:
        super().__init__(max_length=500, **options)
        self.each = each

    def clean(self, value: Any) -> list[Any]:
        return [self.each.clean(word) for word in re.findall(r"[^\s,;]+", super().clean(value))]


class SweepForm(forms.Form):
    methods = forms.MultipleChoiceField(
        choices=[(method, method) for method in hologen.METHODS],
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": "Choose at least one method."},
    )
    seeds = NumbersField(forms.IntegerField(min_value=0), help_text="Such as 0 1 2.")
    spacings_um = NumbersField(
        forms.FloatField(min_value=0.001),
        required=False,
        label="Plane spacings (µm)",
        help_text="Such as 2000 5000 10000. Each is kept as a new design. If empty, planes stay as drawn.",
    )
