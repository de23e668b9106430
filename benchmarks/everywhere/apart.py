"""Where a lab's process begins: nothing of the site can be imported before its settings are chosen."""

import os
import tempfile

import django


def in_a_lab(scale, options):
    with tempfile.TemporaryDirectory() as data:
        lab = {"HOLOLAB_DATA": data, "DATABASE_URL": "", "REDIS_URL": "", "HOLOLAB_INNER_HOSTS": "testserver"}
        os.environ.update(lab, DJANGO_SETTINGS_MODULE="labsite.settings")
        django.setup()
        from benchmarks.everywhere.measuring import measure

        return measure(scale, options)
