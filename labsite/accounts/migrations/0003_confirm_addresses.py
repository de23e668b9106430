from typing import Any

from django.db import migrations


def confirm_addresses(apps: Any, schema_editor: Any) -> None:
    """Everyone so far was added by an operator, who vouches for the address."""
    address, database = apps.get_model("account", "EmailAddress"), schema_editor.connection.alias
    address.objects.using(database).bulk_create(
        address(user=user, email=user.email, verified=True, primary=True)
        for user in apps.get_model("accounts", "User").objects.using(database)
    )


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0002_groups_audit_and_notices"),
        ("account", "0009_emailaddress_unique_primary_email"),
    ]

    operations = [migrations.RunPython(confirm_addresses, migrations.RunPython.noop)]
