from tests.teams.conftest import desk, line  # noqa: F401
