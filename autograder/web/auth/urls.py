"""The addresses at which people sign in and look after their account."""

from django.urls import path

from . import account, single_sign_on, views

urlpatterns = [
    path("name", views.give_name, name="give_name"),
    path("sign-in", views.sign_in, name="sign_in"),
    path("sign-out", views.sign_out, name="sign_out"),
    path("sso/start", single_sign_on.start, name="sso.start"),
    path("sso/callback", single_sign_on.callback, name="sso.callback"),
    path("forgot", views.forgot, name="forgot"),
    path("welcome/<str:secret>", views.welcome, name="welcome"),
    path("account", account.show, name="account"),
    path("account/password", account.password, name="account.password"),
    path("account/token", account.token, name="account.token"),
]
