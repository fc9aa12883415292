"""Migrates the app "shop" of the current directory "up" or "down"."""

import os
import sys

import django
from django.conf import settings
from django.core.management import call_command

sys.path.insert(0, os.getcwd())
database = {"ENGINE": "django.db.backends.postgresql", "NAME": os.environ["PGDATABASE"]}
settings.configure(INSTALLED_APPS=["shop"], DATABASES={"default": database})
django.setup()
call_command("migrate", "shop", *([] if sys.argv[1] == "up" else ["zero"]))
