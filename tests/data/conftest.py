import pytest

from cdm_cli.data.reader import read_exam
from cdm_cli.data.settings import DataSettings
from cdm_cli.errors import InputError


@pytest.fixture
def save(tmp_path):
    def save(content, name="scores.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture
def read(save):
    """Read scores and a Q-matrix that are given as text."""

    def read(scores, q=None, **settings):
        return read_exam(save(scores), q and save(q, "q.csv"), DataSettings(**settings))

    return read


@pytest.fixture
def refused(read):
    """The message with which they are refused."""

    def refused(*files, **settings):
        with pytest.raises(InputError) as error:
            read(*files, **settings)
        return str(error.value)

    return refused
