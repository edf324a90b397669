"""Most tests train their jobs in this process, which is far quicker than through a launcher."""

import json
import re
import shutil

import numpy as np
import pandas as pd
import pytest
import yaml

from cdm_cli.cli import benchmark as command
from cdm_cli.cli.launch import Launcher
from cdm_cli.errors import InputError
from cdm_cli.models import MODELS
from cdm_cli.paths import CONF, DATASETS
from cdm_cli.runs.benchmark import run as pipeline
from cdm_cli.runs.benchmark.folder import locked, stored_plan
from cdm_cli.runs.folder import record_failure
from cdm_cli.runs.train import train
from tests.support import cdm

QUICK = ("models=[irt,item_mean]", "seeds=[0,1]")


class Planned(Exception):
    pass


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def run(out, monkeypatch):
    """`run.stops` maps a job's number to the error that ends it, and `run.launched` lists the jobs run."""

    def launch(_, folder, jobs):
        run.launched = list(jobs)
        for number, job in jobs.items():
            if number not in run.stops:
                train(job, folder / str(number))
                continue
            (folder / str(number)).mkdir()
            record_failure(folder / str(number), run.stops[number])
            if isinstance(run.stops[number], KeyboardInterrupt | Planned):
                raise run.stops[number]

    def run(*overrides, scores=None, q_matrix=None, resume=False, config_dir=None, draw=False):
        files = {"scores": scores and str(scores), "q_matrix": q_matrix and str(q_matrix)}
        with monkeypatch.context() as patch:
            patch.setattr(Launcher, "run", launch)
            if not draw:
                patch.setattr(pipeline, "draw_figure", lambda *_: None)
            return command.run_benchmark(list(overrides), files, out, resume, None, config_dir)

    run.stops = {}
    return run


@pytest.fixture
def plan(run, out):
    def plan(*overrides, **options):
        run.stops = {0: Planned()}
        with pytest.raises(Planned):
            run(*overrides, **options)
        return stored_plan(out)

    return plan


@pytest.fixture
def scores(tmp_path):
    """Strong and weak examinees, whom the item mean cannot tell apart, in a file with an awkward name."""
    rng = np.random.default_rng(0)
    marks = rng.normal(0, 3, (80, 1)) + rng.logistic(size=(80, 12)) > 0
    path = tmp_path / "a_b|<i>&${x}%.csv"
    pd.DataFrame(marks.astype(int)).add_prefix("Q").rename("S{}".format).to_csv(path, index_label="id")
    return path


def contents(folder):
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.iterdir()}


@pytest.mark.slow
def test_the_command_runs_paired_jobs_through_a_launcher_and_resumes_with_nothing_left(out):
    result = cdm("benchmark", *QUICK, "--out", out, cwd=out.parent)
    assert "4 of the 4 jobs with a stored RMSE match it" in result.stdout
    summary = pd.read_csv(out / "summary.csv")
    assert summary[["status", "model", "seed"]].to_numpy().tolist() == [
        ["done", model, seed] for seed in (0, 1) for model in ("irt", "item_mean")
    ]
    splits = [pd.read_csv(out / str(job) / "predictions.csv") for job in range(4)]
    assert splits[0].split.equals(splits[1].split)
    assert not splits[0].split.equals(splits[2].split)

    first, second = summary.rmse[summary.model == "irt"]
    assert f"**{(first + second) / 2:.4f} ± {abs(first - second) / 2:.4f}**" in (
        out / "results.md"
    ).read_text("utf-8")
    test = pd.read_csv(out / "paired_tests.csv").query("metric == 'rmse'").iloc[0]
    gaps, share = np.diff(summary.rmse)[::2], (splits[0].split == "test").mean()
    assert (test.against, test.variant) == ("irt", "item_mean")
    assert test.se == pytest.approx(gaps.std(ddof=1) * np.sqrt(1 / 2 + share / (1 - share)))
    held_out = pd.concat(splits[::2]).query("split == 'test'")
    by_item = ((held_out.predicted - held_out.observed) ** 2).groupby(held_out["item"]).mean() ** 0.5
    errors = pd.read_csv(out / "item_errors.csv").query("variant == 'irt'").set_index("item")
    np.testing.assert_allclose(errors.rmse, by_item[errors.index])
    assert (out / "ranking.png").exists()

    assert "0 of 4 jobs" in cdm("benchmark", "--resume", "--out", out, cwd=out.parent).stderr


def test_smoke_stores_a_tolerance_for_every_job():
    smoke = yaml.safe_load((CONF / "experiment" / "smoke.yaml").read_text("utf-8"))
    assert set(smoke["models"]) == set(smoke["expected"]["rmse"]) == set(MODELS)
    assert smoke["seeds"] == smoke["expected"]["seeds"]


def test_smoke_fails_when_a_model_gets_worse(run, monkeypatch, capsys):
    monkeypatch.setattr("cdm_cli.models.item_mean.item_means", lambda exam: np.full(exam.n_items, 0.5))
    assert run("models=[item_mean]", "seeds=[1]") == 1
    assert "item_mean is outside its tolerance" in capsys.readouterr().err


@pytest.mark.parametrize("change", ["model.kind=rasch", "train_ratios=[0.3]", "seeds=[9]"])
def test_tolerances_do_not_apply_to_other_jobs(run, change, capsys):
    assert run("models=[irt]", "seeds=[0]", "expected.rmse.irt=[0.0,0.0,0.0]", change) == 0
    assert "None of these jobs has a stored RMSE" in capsys.readouterr().out


def test_measured_values_can_replace_the_stored_ones(run, out):
    assert run("models=[item_mean]", "expected.rmse.item_mean=[0.0,0.0,0.0]") == 1
    measured = yaml.safe_load((out / "measured.yaml").read_text("utf-8"))["expected"]["rmse"]
    assert measured == {"item_mean": pd.read_csv(out / "summary.csv").rmse.round(4).tolist()}


def test_own_scores_end_in_a_verdict_and_their_name_stays_text(run, out, scores, capsys):
    assert run("models=[item_mean,irt]", "seeds=[0,1,2,3,4]", scores=scores, draw=True) == 0
    last_line = capsys.readouterr().out.splitlines()[-1]
    assert re.fullmatch(
        rf"On {re.escape(scores.name)}, irt predicts best .*; item_mean does worse\.", last_line
    )
    assert r"a_b\|&lt;i&gt;&amp;\${x}%.csv" in (out / "results.md").read_text("utf-8")
    assert r"a\_b\textbar{}\textless{}i\textgreater{}\&\$\{x\}\%.csv" in (out / "results.tex").read_text(
        "utf-8"
    )


def test_equal_models_cannot_be_told_apart(run, capsys):
    run("variants.a.model=item_mean", "variants.b.model=item_mean", "models=item_mean", "seeds=[0,1]")
    assert "b cannot be told from it" in capsys.readouterr().out


def test_own_scores_get_several_seeds_and_the_models_that_the_files_allow(plan, scores):
    made = plan(scores=scores)
    assert [variant.name for variant in made.variants] == ["irt", "pmf", "nmf", "item_mean"]
    assert (len(made.settings.seeds), made.settings.expected) == (10, None)
    assert "dina" in made.notes[-1]


def test_a_model_setting_reaches_only_the_models_that_have_it(plan):
    made = plan(
        "experiment=fuzzycdf_paper",
        "datasets=[demo]",
        "models=[fuzzycdf_paper,irt,pmf_10d]",
        "model.chains=2",
        "model.priors.slip.max=0.4",
    )
    models = {variant.name: variant.model for variant in made.variants}
    assert list(models) == ["fuzzycdf_paper", "irt_paper", "irt_best", "pmf_10d"]
    assert (models["fuzzycdf_paper"]["chains"], models["fuzzycdf_paper"]["iterations"]) == (2, 5000)
    assert models["fuzzycdf_paper"]["priors"]["slip"] == {"v": 1, "w": 2, "min": 0, "max": 0.4}
    assert (models["irt_paper"]["partial_credit"], models["pmf_10d"]["rank"]) == ("wrong", 10)
    assert "chains" not in models["irt_best"]


@pytest.mark.parametrize("name", ["fuzzycdf_paper", "aenmcf_paper"])
def test_each_paper_is_planned_whole_with_the_pooled_model(plan, name):
    made = plan(f"experiment={name}", "datasets=[demo]", "seeds=[0]")
    assert made.settings.reference in {variant.name for variant in made.variants}
    assert "fuzzycdf_pooled" in {variant.model["name"] for variant in made.variants}


def test_a_user_can_bring_an_experiment_and_a_model(plan, tmp_path):
    files = {
        "experiment/mine.yaml": "# @package _global_\nmodels: [rasch]\nseeds: [3]\n",
        "model/rasch.yaml": "defaults: [irt, _self_]\nkind: rasch\n",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(text)
    (job,) = plan("experiment=mine", config_dir=tmp_path).jobs
    assert (job.settings.model_name, job.settings.model["kind"], job.settings.seed) == ("irt", "rasch", 3)


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("models=[irtt]", "Did you mean 'irt'"),
        ("models=[]", "one value or more"),
        ("datasets=[nowhere]", "no data 'nowhere'"),
        ("seeds=[1,1]", "twice"),
        ("seeds=[-1]", "0 or more"),
        ("seeds=0,1", "as a list"),
        ("seeds=[[0]]", "seeds"),
        ("train_ratios=[1.0]", "under 1"),
        ("train_ratios=[0.9999999]", "none to test on"),
        ("model=irt", r"models=\[A,B\]"),
        ("model.chains=2", "None of the models"),
        ("model.kind=9pl", "model.kind"),
        ("data.blank=zero", "go with --scores"),
        ("variants.irt.model=irt", "a model's name"),
        ("variants.mine.rank=3", "must give `model`"),
        ("reference=best", "no variant 'best'"),
        ("slip_detectors=[irt]", "no slips"),
        ("+figures={a/b:{kind:ranking}}", "figure"),
        ("workers=0", "workers"),
    ],
)
def test_bad_settings_are_refused_before_a_folder_is_made(run, out, override, message):
    with pytest.raises(InputError, match=message):
        run(*QUICK, override)
    assert not out.exists()


def test_a_chosen_model_is_never_dropped_for_lack_of_a_q_matrix(run, scores):
    with pytest.raises(InputError, match="Without --q-matrix, dina"):
        run("models=[dina,irt]", scores=scores)


def test_a_failed_job_costs_no_other_and_resume_redoes_only_it(run, out):
    run.stops = {1: RuntimeError("broken")}
    assert run(*QUICK, "expected=null") == 1
    assert pd.read_csv(out / "summary.csv").status.tolist() == ["done", "failed", "done", "done"]
    assert "(1 of 2)" in (out / "results.md").read_text("utf-8")

    before, run.stops = contents(out / "0"), {}
    assert run(resume=True) == 0
    assert (run.launched, contents(out / "0")) == ([1], before)
    assert json.loads((out / "set_aside" / "1-1" / "run.json").read_text())["error"] == "broken"
    assert "(1 of 2)" not in (out / "results.md").read_text("utf-8")

    (out / "2" / "metrics.json").write_text("")
    assert (run(resume=True), run.launched) == (0, [2])


def test_when_every_job_fails_the_summary_says_so(run, out):
    run.stops = {0: RuntimeError("broken")}
    assert run("models=[irt]", "seeds=[0]") == 1
    assert pd.read_csv(out / "summary.csv").error.tolist() == ["broken"]


def test_resume_finishes_only_the_same_grid_on_the_same_data(run, out, scores):
    with pytest.raises(InputError, match="no benchmark to resume"):
        run(resume=True)
    run.stops = {2: KeyboardInterrupt()}
    with pytest.raises(KeyboardInterrupt):
        run(*QUICK, scores=scores)
    assert pd.read_csv(out / "summary.csv").status.tolist() == ["done"] * 2 + ["interrupted"] * 2

    run.stops, original = {}, scores.read_text()
    with pytest.raises(InputError, match="already holds files"):
        run(*QUICK, scores=scores)
    with pytest.raises(InputError, match="differs in seeds"):
        run(*QUICK, "seeds=[0,2]", scores=scores, resume=True)
    with locked(out), pytest.raises(InputError, match="still running"):
        run(resume=True)
    scores.write_text(original.replace(",0", ",1", 1))
    with pytest.raises(InputError, match="has changed"):
        run(resume=True)
    assert not (out / "set_aside").exists()

    scores.write_text(original)
    assert run(*QUICK, "workers=1", scores=scores, resume=True) == 0
    assert run.launched == [2, 3]


def test_the_aenmcf_experiment_cut_down_draws_its_figures(run, out):
    cut = "datasets=[demo]", "seeds=[0]", "models=[aenmcf,irt]", "model.iterations=5"
    assert run("experiment=aenmcf_paper", *cut, draw=True) == 0
    assert {path.stem for path in out.glob("*.png")} == {"ranking", "balance", "lipschitz_armijo"}
    summary = pd.read_csv(out / "summary.csv")
    assert summary.model.tolist() == ["aenmcf"] * 3 + ["irt"]
    ends = pd.read_csv(out / "curves.csv").groupby("variant").last()
    assert ends.step.to_dict() == {"aenmcf_armijo": 5, "aenmcf_lipschitz": 5}
    assert ends.value.nunique() == 2


@pytest.mark.slow
def test_the_fuzzycdf_experiment_cut_down_draws_its_figures_and_compares_detectors(run, out, tmp_path):
    demo = shutil.copytree(DATASETS / "demo", tmp_path / "demo")
    cut = "seeds=[0]", "train_ratios=[0.4,0.8]", "models=[fuzzycdf_paper,dina_paper]", "model.iterations=100"
    files = {"scores": demo / "scores.csv", "q_matrix": demo / "q.csv"}
    assert run("experiment=fuzzycdf_paper", *cut, "simulated_examinees=300", **files, draw=True) == 0
    drawn = {path.stem for path in out.glob("*.png")}
    assert drawn == {"ranking", "fig12_rhat", "fig13_paper", "fig13_best", "fig14_paper", "fig14_best"}
    validity = pd.read_csv(out / "slip_validity.csv").set_index("detector").ac_slip
    assert validity["fuzzycdf_paper (posterior)"] > 0.5 > 0.1 > abs(validity["random"])
    f = pd.read_csv(out / "slip_detection.csv").query("k == 50").set_index(["simulated_from", "detector"]).f
    for model in ("fuzzycdf", "dina"):
        assert f[model, f"{model}_paper (posterior)"] > 1.5 * f[model, "random"]

    before = contents(out / "slips" / "simulated" / "dina")
    assert run(resume=True) == 0
    assert contents(out / "slips" / "simulated" / "dina") == before
