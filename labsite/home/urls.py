from django.urls import path

from labsite.home import views

app_name = "home"
urlpatterns = [
    path("", views.index, name="index"),
    path("bookings/<int:booking_id>", views.booking_page, name="booking"),
    path("usage", views.usage_page, name="usage"),
]
