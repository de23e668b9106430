from django import forms

from labsite.rigs.models import Rig


class RigForm(forms.ModelForm):
    class Meta:
        model = Rig
        fields = ["name"]


class UploadForm(forms.Form):
    kind = forms.ChoiceField(
        label="What it is", choices=[("table", "Look-up table"), ("correction", "Correction image")]
    )
    file = forms.FileField()
    two_pi_level = forms.IntegerField(
        label="Grey level of 2π in a correction image", min_value=2, max_value=65536, initial=256
    )
