from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("courses", "0003_find_owners")]
    operations = [
        migrations.AddField(
            "submission",
            "revision",
            models.PositiveIntegerField(default=0, help_text="Rises each time that it is marked"),
        ),
    ]
