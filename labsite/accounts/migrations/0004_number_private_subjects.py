from typing import Any

from django.db import migrations
from django.db.models import Value
from django.db.models.functions import Concat


def number(apps: Any, schema_editor: Any) -> None:
    """The log named designs, collections and tags, which operators may not see."""
    entries = apps.get_model("accounts", "AuditEntry").objects.using(schema_editor.connection.alias)
    for kind in ("design", "collection"):
        entries.filter(kind=kind).update(subject=Concat(Value(f"{kind.title()} "), "subject_id"))
    entries.filter(action="tagged").update(detail="")


class Migration(migrations.Migration):
    dependencies = [("accounts", "0003_confirm_addresses")]
    operations = [migrations.RunPython(number, migrations.RunPython.noop)]
