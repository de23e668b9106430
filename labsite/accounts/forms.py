from django import forms

from labsite.accounts.roles import Role


class NamingForm(forms.Form):
    name = forms.CharField(max_length=150, required=False)


class TokenForm(forms.Form):
    name = forms.CharField(max_length=100, label="Name of a new token")


class InvitationForm(NamingForm):
    email = forms.EmailField(max_length=254)
    role = forms.ChoiceField(choices=Role, initial=Role.MEMBER)
    field_order = ["email"]


class PersonForm(NamingForm):
    role = forms.ChoiceField(choices=Role)
    qualified_until = forms.DateField(
        label="Laser training holds until",
        required=False,
        widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"),
        help_text="A real rig takes nothing from a person without it.",
    )


class GroupForm(forms.Form):
    name = forms.CharField(max_length=150)
    shares_work = forms.BooleanField(required=False, label="Members see all of each other's designs and runs")
