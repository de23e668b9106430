from django import forms

from hologen.procedures import Calibration, Setup, vendor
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

    def read(self, setup: Setup) -> Calibration:
        fields = self.cleaned_data
        if fields["kind"] == "table":
            return vendor.read_table(fields["file"].read(), setup)
        return vendor.read_correction(fields["file"].read(), setup, fields["two_pi_level"])
