from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("accounts", "0008_outbox")]

    operations = [
        migrations.AddField(
            model_name="user",
            name="time_zone",
            field=models.CharField(
                blank=True,
                db_default="",
                default="",
                help_text="Of the last browser they used",
                max_length=64,
            ),
        ),
    ]
