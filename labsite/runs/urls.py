from django.urls import path

from labsite.runs import queue_views, views

app_name = "runs"
urlpatterns = [
    path("queue", queue_views.own_queue, name="own-queue"),
    path("rigs/<int:rig_id>/queue", queue_views.queue, name="queue"),
    path("queue/<int:run_id>/before/<int:before_id>", queue_views.move, name="move"),
    path("queue/<int:run_id>/cancel", queue_views.withdraw, name="withdraw"),
    path("rigs/<int:rig_id>/calibrations", views.guide, name="guide"),
    path("rigs/<int:rig_id>/calibrations/<int:calibration_id>", views.calibration, name="calibration"),
    path("rigs/<int:rig_id>/calibrate", views.calibrate, name="calibrate"),
    path("calibrations/<int:run_id>", views.calibration_run, name="calibrating"),
]
