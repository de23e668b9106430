from django.urls import URLPattern

app_name = "rigs"
urlpatterns: list[URLPattern] = []
