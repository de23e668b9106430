from django.urls import path

from labsite.manual.views import manual

app_name = "manual"
urlpatterns = [path("manual/", manual, name="index"), path("manual/<path:path>", manual, name="page")]
