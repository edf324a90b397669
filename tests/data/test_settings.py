from dataclasses import asdict

import pytest
from hydra import compose, initialize_config_dir

from cdm_cli.config import typed
from cdm_cli.data.catalogue import dataset_names
from cdm_cli.data.settings import DataSettings
from cdm_cli.errors import InputError
from cdm_cli.paths import CONF


def composed(name, *overrides):
    with initialize_config_dir(str(CONF), version_base=None):
        return compose(overrides=[f"+data={name}", *overrides]).data


def test_every_data_set_has_a_config_with_every_key():
    assert sorted(path.stem for path in (CONF / "data").glob("*.yaml")) == sorted(dataset_names())
    for name in dataset_names():
        assert dict(composed(name)) == asdict(DataSettings(name))


def test_keys_that_take_several_types():
    values = composed("demo", "data.missing=[-9,abs]", "data.id_column=1", "data.max_score=observed")
    settings = typed(DataSettings, values)
    assert (settings.missing_codes, settings.id_columns) == (["-9", "abs"], ["1"])
    assert typed(DataSettings, {"missing": -9, "max_score": 5}).missing_codes == ["-9"]


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("blank", "none"),
        ("attempts", "worst"),
        *(("max_score", value) for value in (0, float("nan"), "most", True, [1])),
        ("missing", {"a": 1}),
        ("encoding", "klingon"),
        ("encoding", "base64"),
    ],
)
def test_bad_values_name_their_key(key, value):
    with pytest.raises(InputError, match=key):
        typed(DataSettings, {key: value})
