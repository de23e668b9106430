"""People in the test database, and Django test clients that speak for them."""

import pytest
from django.test import Client


@pytest.fixture
def member(django_user_model):
    return django_user_model.objects.create_user("member@example.org")


@pytest.fixture
def outsider(django_user_model):
    return django_user_model.objects.create_user("outsider@example.org")


@pytest.fixture
def operator(django_user_model):
    return django_user_model.objects.create_user("operator@example.org", "operator")


def signed_in(user):
    """A client with the person's session, for pages and for the API."""
    client = Client()
    client.force_login(user)
    return client
