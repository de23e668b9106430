from django.urls import path

from labsite.monitoring import views

urlpatterns = [
    path("health/live", views.alive),
    path("health/ready", views.ready),
    path("metrics", views.metrics),
]
