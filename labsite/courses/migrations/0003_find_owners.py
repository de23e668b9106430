from typing import Any

from django.db import migrations
from django.db.models import OuterRef, Subquery
from django.db.models.functions import Coalesce


def find_owners(apps: Any, schema_editor: Any) -> None:
    """A team of one belongs to whoever is in it, or else to the owner of its designs."""
    members = apps.get_model("courses", "Enrolment").objects.filter(team=OuterRef("pk"))
    designs = apps.get_model("courses", "PartDesign").objects.filter(work__team=OuterRef("pk"))
    owner = Coalesce(Subquery(members.values("user")[:1]), Subquery(designs.values("design__owner")[:1]))
    teams = apps.get_model("courses", "Team").objects.using(schema_editor.connection.alias)
    teams.filter(name="").update(alone=owner)


class Migration(migrations.Migration):
    dependencies = [("courses", "0002_team_alone")]
    operations = [migrations.RunPython(find_owners, migrations.RunPython.noop)]
