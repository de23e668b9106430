from django.urls import include, path

from labsite.api import api, no_such_call

APPS = (
    "accounts",
    "rigs",
    "designs",
    "bookings",
    "runs",
    "weights",
    "reports",
    "console",
    "courses",
    "archive",
    "home",
    "manual",
)

urlpatterns = [
    path("api/v1/", api.urls),
    path("api/<path:call>", no_such_call),
    path("", include("labsite.accounts.auth.sign_in")),
    path("", include("labsite.monitoring.urls")),
    *(path("", include(f"labsite.{app}.urls")) for app in APPS),
]
