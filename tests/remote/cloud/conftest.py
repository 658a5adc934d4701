import copy

import pytest
from cloud_mock import start_cloud


@pytest.fixture
def cloud(escfs):
    return start_cloud(escfs)


@pytest.fixture
def esc(escfs, cloud):
    """The command, logged in to the mock. Whatever it prints must not hold the token."""

    class LoggedIn(type(escfs)):
        def start(self, *arguments, env=None, **options):
            return super().start(*arguments, env={**cloud.variables, **(env or {})}, **options)

        def finish(self, *arguments, **options):
            done = super().finish(*arguments, **options)
            assert cloud.token not in done.stdout + done.stderr
            return done

    logged_in = copy.copy(escfs)
    logged_in.__class__ = LoggedIn
    return logged_in
