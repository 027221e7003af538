import pytest

from smlearn_site.signin import local_user


@pytest.fixture
def client(client, db):
    client.force_login(local_user())
    return client
