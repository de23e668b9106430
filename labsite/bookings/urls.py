from django.urls import path

from labsite.bookings import views

app_name = "bookings"
urlpatterns = [
    path("calendar", views.rig_calendar, name="calendar"),
    path("calendar/<slug:secret>.ics", views.calendar_feed, name="feed"),
    path("bookings", views.booking_list, name="list"),
    path("rigs/<int:rig_id>/rules", views.rules_form, name="rules"),
]
