from django.urls import path

from labsite.runs import views

app_name = "runs"
urlpatterns = [
    path("rigs/<int:rig_id>/calibrations", views.guide, name="guide"),
    path("rigs/<int:rig_id>/calibrations/<int:calibration_id>", views.calibration, name="calibration"),
    path("rigs/<int:rig_id>/calibrate", views.calibrate, name="calibrate"),
    path("calibrations/<int:run_id>", views.calibration_run, name="calibrating"),
]
