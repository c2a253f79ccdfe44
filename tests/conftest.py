import gc
import os
import shutil
import subprocess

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


@pytest.fixture(scope="session")
def office(tmp_path_factory):
    """Runs LibreOffice. Its profile is shared, since making one is half of the work."""
    program = shutil.which("soffice") or pytest.skip("LibreOffice is not installed")
    command = [program, f"-env:UserInstallation={tmp_path_factory.mktemp('office').as_uri()}", "--headless"]
    return lambda *arguments: subprocess.run([*command, *arguments], check=True, capture_output=True, timeout=300)
