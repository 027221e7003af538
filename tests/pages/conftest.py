import pytest

from smlearn_site.signin import local_user
from tests.pages.furniture import furnish


@pytest.fixture
def client(client, db):
    client.force_login(local_user())
    return client


@pytest.fixture
def furnished(coding):
    return furnish(coding)
