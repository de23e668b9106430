from django import forms

from hologen.procedures import Calibration, Setup, vendor
from labsite.rigs.models import Rig

MAX_UPLOAD_BYTES = 32 * 2**20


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

    def clean_file(self) -> bytes:
        if self.cleaned_data["file"].size > MAX_UPLOAD_BYTES:
            raise forms.ValidationError(f"The file may have {MAX_UPLOAD_BYTES >> 20} MB.")
        return self.cleaned_data["file"].read()

    def read(self, setup: Setup) -> Calibration:
        fields = self.cleaned_data
        if fields["kind"] == "table":
            return vendor.read_table(fields["file"], setup)
        return vendor.read_correction(fields["file"], setup, fields["two_pi_level"])
