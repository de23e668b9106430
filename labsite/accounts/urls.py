from django.contrib.auth.views import LoginView, LogoutView
from django.urls import path

from labsite.accounts import views

app_name = "accounts"
urlpatterns = [
    path("sign-in", LoginView.as_view(template_name="accounts/sign_in.html"), name="sign-in"),
    path("sign-in/<str:secret>", views.follow_link, name="link"),
    path("sign-out", LogoutView.as_view(), name="sign-out"),
    path("account", views.tokens, name="tokens"),
    path("account/tokens/<int:token_id>/revoke", views.revoke_token, name="revoke-token"),
    path("account/password", views.password, name="password"),
]
