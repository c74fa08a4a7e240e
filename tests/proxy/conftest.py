import pytest

from tests.proxy.rig import Rig


@pytest.fixture
async def unstarted():
    rig = Rig()
    async with rig.stack:
        yield rig


@pytest.fixture
async def rig(unstarted):
    return await unstarted.start()
