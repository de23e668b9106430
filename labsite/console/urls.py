from django.urls import path

from labsite.console import views

app_name = "console"
urlpatterns = [path("rigs/<int:rig_id>/console", views.console, name="console")]
