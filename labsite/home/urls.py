from django.urls import path

from labsite.home import views

app_name = "home"
urlpatterns = [path("", views.index, name="index")]
