"""`cdm train`: one run, or a sweep."""

from itertools import product
from pathlib import Path

from hydra.core.override_parser.types import Override

from cdm_cli.cli.console import progress_line, stdout
from cdm_cli.cli.overrides import Configs, Values, absolute, config_text, hydra_errors, with_files
from cdm_cli.cli.show import show_summary, show_training
from cdm_cli.data.cells import read_cells
from cdm_cli.errors import require
from cdm_cli.runs.folder import check_free, claim
from cdm_cli.runs.saved import open_run
from cdm_cli.runs.settings import TrainSettings, train_settings
from cdm_cli.runs.summary import job_row, write_summary
from cdm_cli.runs.train import find_answers, read_data, train

SUMMARY_KEYS = ("train_ratio", "seed")  # always in a summary, varied or not


def run_train(
    overrides: list[str],
    data_options: dict[str, str | None],
    test: Path | None,
    out: Path | None,
    multirun: bool,
    show_config: str | None,
    config_dir: Path | None,
) -> int:
    configs = Configs("train", config_dir)
    given = configs.parse(overrides)
    shared = [str(each.input_line) for each in given if not each.is_sweep_override()]
    first_values = [_choices(each)[0] for each in given if each.is_sweep_override()]
    first_job, hydra_config = configs.compose([*shared, *first_values])
    multirun = multirun or str(hydra_config.mode).endswith("MULTIRUN")
    keys = {each.key_or_group for each in given}
    require(not (data_options["scores"] and "data" in keys), "Give either data=NAME or --scores, not both.")
    require(
        "models" not in first_job,
        "That experiment is a grid of models. Run it with `cdm benchmark`.",
    )

    def settings_from(values: Values) -> TrainSettings:
        values = with_files(values, **data_options) | ({"test": absolute(test)} if test else {})
        return train_settings(values, in_sweep=multirun)

    if not multirun:
        require(not first_values, "A setting has several values. Add -m to sweep over them.")
        require(
            hydra_config.runtime.choices["hydra/launcher"] == "basic",
            "A launcher only runs sweeps. Add -m, or leave out hydra/launcher.",
        )
    if show_config:
        stdout.print(config_text(show_config, settings_from(first_job).to_dict(), hydra_config), end="")
        return 0
    with hydra_errors():
        hydra_folder = hydra_config.sweep.dir if multirun else hydra_config.run.dir
    out = out or (Path(hydra_folder) if hydra_folder else None)
    if not multirun:
        settings = settings_from(first_job)
        with progress_line() as progress:
            folder = train(settings, out, progress)
        show_training(open_run(folder))
        return 0

    from cdm_cli.cli.launch import MARKER, Launcher

    launcher = Launcher(configs, shared, hydra_config)
    # As in Hydra: an experiment's hydra.sweeper.params come first, and the command line replaces them.
    stored = configs.parse([f"{key}={value}" for key, value in (hydra_config.sweeper.params or {}).items()])
    axes = {each.get_key_element(): each for each in (*stored, *given)}
    swept = [key for key, each in axes.items() if each.is_sweep_override()]
    grid = [dict(zip(axes, job, strict=True)) for job in product(*map(_choices, axes.values()))]
    jobs = [settings_from(configs.compose(list(job.values()))[0]) for job in grid]
    check_free(out)
    if all(job.data == jobs[0].data for job in jobs):
        exam = read_data(jobs[0].data).exam  # a fault in the files is then told once, and leaves no folder
        if test:
            find_answers(exam, read_cells(test, exam, jobs[0].data), test)
    folder, stopped = claim(out, MARKER), True
    try:
        launcher.run(folder, dict(enumerate(jobs)), [str(axes[key].input_line) for key in swept])
        stopped = False
    finally:
        rows = [
            job_row(folder / str(number), job, _varied(grid[number], swept), stopped)
            for number, job in enumerate(jobs)
        ]
        summary = write_summary(folder, rows)
    show_summary(folder, summary)
    return 0 if (summary.status == "done").all() else 1


def _choices(override: Override) -> list[str]:
    """One override for each value that it sweeps over."""
    if not override.is_sweep_override():
        return [str(override.input_line)]
    require(override.is_discrete_sweep(), f"'{override.input_line}' must list its values, as in 0.2,0.4.")
    with hydra_errors():
        choices = [f"{override.get_key_element()}={value}" for value in override.sweep_string_iterator()]
    require(choices, f"'{override.input_line}' has no values.")
    return choices


def _varied(overrides: dict[str, str], swept: list[str]) -> dict[str, str]:
    """The swept keys' values, as typed."""
    values = {key.lstrip("+"): overrides[key].partition("=")[2] for key in swept}
    return {key: value for key, value in values.items() if key not in SUMMARY_KEYS}
