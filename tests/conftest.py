import os
from pathlib import Path

import pytest
from click.testing import CliRunner
from PIL import Image

from blastonb.cli import main
from blastonb.dataset import load_dataset
from blastonb.labels import to_8bit
from blastonb.phantom import phantom

REAL_DATA = os.environ.get("BLASTONB_DATA")


def pytest_collection_modifyitems(items):
    """The longest tests go first, so that parallel workers finish together."""
    items.sort(key=lambda item: item.path.name != "test_reproduce.py")


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """Each test runs in an empty folder, with no data set unless it asks for one."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("BLASTONB_DATA", raising=False)


@pytest.fixture(scope="session")
def root():
    return Path(__file__).parent.parent


@pytest.fixture(scope="session")
def real_data(root):
    if not REAL_DATA:
        pytest.skip("set BLASTONB_DATA to test on the real images")
    return root / REAL_DATA


@pytest.fixture(scope="session")
def real_samples(real_data):
    return load_dataset(real_data)


@pytest.fixture(scope="session")
def cli():
    """Run a command. An exception that would reach the user as a traceback fails the test."""
    return lambda *words: CliRunner().invoke(main, [str(word) for word in words], catch_exceptions=False)


@pytest.fixture(scope="session")
def pixels():
    return to_8bit(phantom(0, (192, 208))[0])


@pytest.fixture
def save(pixels):
    """Save a phantom, or other pixels, under a name."""

    def write(name, values=pixels, **options):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(values).save(name, **options)
        return Path(name)

    return write
