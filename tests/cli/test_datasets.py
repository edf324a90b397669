import re

import pytest

from cdm_cli.cli.datasets import fetch_dataset, list_datasets
from tests.data.server import tiny_catalogue


@pytest.fixture(autouse=True)
def server(monkeypatch, tmp_path):
    with tiny_catalogue(monkeypatch, tmp_path) as server:
        yield server


def at_hand(capsys):
    capsys.readouterr()
    list_datasets()
    return dict(re.findall(r"^(demo|tiny) .* (\w+) *$", capsys.readouterr().out, re.MULTILINE))


def test_the_list_says_what_is_at_hand(capsys, server, tmp_path):
    assert at_hand(capsys) == {"demo": "yes", "tiny": "no"}
    assert server.requests == []
    fetch_dataset("tiny")
    assert at_hand(capsys)["tiny"] == "yes"
    (tmp_path / "mine/tiny").mkdir(parents=True)
    (tmp_path / "mine/tiny/q.txt").write_text("1\n")
    assert at_hand(capsys)["tiny"] == "damaged"


def test_fetching_again_shows_the_terms_and_the_folder(capsys, server, tmp_path):
    fetch_dataset("tiny")
    fetch_dataset("tiny")
    shown = capsys.readouterr().out
    assert "Research only." in shown
    assert str(tmp_path / "cache") in shown
    assert len(server.requests) == 2
