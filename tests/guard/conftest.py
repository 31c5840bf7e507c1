import pytest
from guard.doubles import check_async, check_sync


@pytest.fixture(params=[check_sync, check_async])
def check(request):
    """Runs a test once with the sync check and once with its async twin."""
    return request.param
