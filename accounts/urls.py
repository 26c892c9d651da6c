from allauth.account import views
from django.urls import path

from accounts import token_views

urlpatterns = [
    path("login/", views.login, name="account_login"),
    path("logout/", views.logout, name="account_logout"),
    path("password/", views.password_change, name="account_change_password"),
    path("inactive/", views.account_inactive, name="account_inactive"),
    path("tokens/", token_views.tokens, name="tokens"),
    path("tokens/<slug:key>/revoke/", token_views.revoke, name="revoke_token"),
]
