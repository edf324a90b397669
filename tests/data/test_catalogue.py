import csv

import numpy as np
import pytest

from cdm_cli.data import catalogue
from cdm_cli.data.catalogue import load_dataset, published_datasets
from cdm_cli.errors import InputError
from tests.data.server import FILES, tiny_catalogue
from tests.support import fixed_split, published, shared_file


@pytest.fixture
def server(monkeypatch, tmp_path):
    with tiny_catalogue(monkeypatch, tmp_path) as server:
        yield server


def put(folder, files):
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content)


def test_first_use_downloads_and_shows_the_terms(server, monkeypatch):
    shown = []
    monkeypatch.setattr(catalogue.log, "info", lambda text, *values: shown.append(text % values))
    assert load_dataset("tiny").exam.score.tolist() == [1, 0, 0, 1, 1, 1]
    assert "Terms: Research only." in shown
    load_dataset("tiny")
    assert server.requests == list(FILES)


@pytest.mark.parametrize("folder", ["mine", "datasets"])
def test_the_users_own_copy_needs_no_download(server, tmp_path, folder):
    put(tmp_path / folder / "tiny", FILES)
    assert load_dataset("tiny").exam.n_examinees == 3
    assert server.requests == []


def test_the_users_damaged_copy_is_refused_and_left_alone(server, tmp_path):
    put(tmp_path / "mine/tiny", FILES | {"data.txt": b"1 0\n"})
    with pytest.raises(InputError, match=r"data\.txt is not the published file"):
        load_dataset("tiny")
    assert (tmp_path / "mine/tiny/data.txt").read_bytes() == b"1 0\n"


def test_a_damaged_cache_is_fetched_again(server, tmp_path):
    put(tmp_path / "cache/datasets/tiny", FILES | {"data.txt": b"1 0\n"})
    assert load_dataset("tiny").exam.n_examinees == 3
    assert server.requests == ["data.txt"]


@pytest.mark.parametrize("served", [{"data.txt": b"1 0\n"}, {"data.txt": b"0 0\n0 0\n0 0\n"}, {}])
def test_a_bad_download_leaves_nothing(server, tmp_path, served):
    server.files = served
    with pytest.raises(InputError, match="cut short or changed" if served else "404"):
        load_dataset("tiny")
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == []
    server.files = FILES
    assert load_dataset("tiny").exam.n_examinees == 3


def test_with_no_network_the_message_says_what_to_put_where(server, tmp_path):
    server.shutdown()
    server.server_close()
    with pytest.raises(InputError) as error:
        load_dataset("tiny")
    for words in ("no connection", "/data.txt", "/q.txt", str(tmp_path / "mine" / "tiny"), "data=demo"):
        assert words in str(error.value)


def test_a_misspelt_name():
    with pytest.raises(InputError, match="Did you mean 'math1'"):
        load_dataset("mth1")


def test_the_demo_has_named_skills_and_both_types():
    exam = load_dataset("demo").exam
    assert not any(skill.startswith("Skill") for skill in exam.skills)
    assert 0 < exam.subjective.sum() < exam.n_items


def test_the_catalogue_has_the_published_addresses_and_checksums():
    with shared_file("datasets/sources.csv").open() as file:
        sources = {(row["dataset"], row["file"], row["url"], row["sha256"]) for row in csv.DictReader(file)}
    assert sources == {
        (dataset.name, name, source["url"], source["sha256"])
        for dataset in published_datasets().values()
        for name, source in dataset.files.items()
    }


@pytest.mark.parametrize(("name", "dataset"), published_datasets().items())
def test_published_sets_have_their_stated_sizes(name, dataset):
    exam = published(name)
    assert (exam.n_examinees, exam.n_items, exam.n_skills) == (
        dataset.examinees,
        dataset.items,
        dataset.skills,
    )
    assert exam.subjective.sum() == {"math1": 5, "math2": 4}.get(name, 0)


@pytest.mark.parametrize("name", ["math2", "junyi"])
def test_published_scores_match_a_plain_read(name):
    exam = published(name)
    np.testing.assert_allclose(exam.to_matrix(), np.loadtxt(shared_file(f"datasets/{name}/data.txt")))
    np.testing.assert_array_equal(exam.q_matrix, np.loadtxt(shared_file(f"datasets/{name}/q.txt")))


def test_published_details():
    assert (published("math2").max_score[-1], published("math2").skills[-1]) == (12, "Data handling")
    assert published("ecpe").skills == ("Morphosyntactic", "Cohesive", "Lexical")
    assert [part.n_answers for part in fixed_split("assist09", "authors")] == [211_655, 55_760]
