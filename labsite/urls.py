from django.urls import include, path

from labsite.api import api

APPS = ("accounts", "rigs", "designs", "runs", "reports", "console", "home")

urlpatterns = [path("api/v1/", api.urls), *(path("", include(f"labsite.{app}.urls")) for app in APPS)]
