from django.urls import path

from labsite.rigs import views

app_name = "rigs"
urlpatterns = [
    path("rigs", views.rig_list, name="list"),
    path("rigs/new", views.new_rig, name="new"),
    path("rigs/<int:rig_id>", views.detail, name="detail"),
    path("rigs/<int:rig_id>/settings", views.rig_settings, name="settings"),
]
