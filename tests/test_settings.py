from pathlib import Path

import pytest

from senselib import InputError
from senselib.cli.options import settings_from
from senselib.settings import resolve_settings


def test_set_wins_over_config_which_wins_over_the_preset(tmp_path):
    (tmp_path / "s.toml").write_text("seed = 3\n[topics]\ncount = 7\n[network.relation_weights]\nhypernym = 2\n")
    settings = settings_from("paper", str(tmp_path / "s.toml"), ["seed=4", "network.relation_weights.antonym = 0"])
    assert (settings.seed, settings.topics.count, settings.word2vec.algorithm) == (4, 7, "cbow")
    assert settings.network.relation_weights == {"hypernym": 2, "antonym": 0}


def test_all_errors_are_reported_together_with_the_nearest_key():
    with pytest.raises(InputError) as error:
        resolve_settings("default", {"topics.cuont": 3, "dimensions": 5, "seed": "x", "network.gloss_weight": "nan"})
    for part in ("mean 'topics.count'", "mean 'word2vec.dimensions'", "seed = 'x'", "gloss_weight = 'nan'"):
        assert part in str(error.value)


@pytest.mark.parametrize("file", sorted(Path(__file__).parents[1].glob("conf/*.toml")), ids=lambda file: file.name)
def test_example_settings_are_valid(file):
    assert settings_from("default", str(file), None) != resolve_settings()
