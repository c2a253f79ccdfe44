import gc
import os

import pytest

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
# Tests neither see nor change the pretrained networks of the person who runs them.
os.environ["ANNSTUDIO_PRETRAINED"] = os.path.join(os.path.dirname(__file__), "no networks")  # noqa: PTH118, PTH120
os.environ["ORT_DISABLE_TELEMETRY"] = "1"


def pytest_collection_finish():
    """What has been imported stays, so no later collection of garbage need go through it."""
    gc.collect()
    gc.freeze()


@pytest.fixture
def hub(tmp_path):
    from tests.pretrained import stand_ins

    with stand_ins.hub(tmp_path / "networks") as hub:
        yield hub
