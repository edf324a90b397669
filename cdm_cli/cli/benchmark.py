"""`cdm benchmark`: an experiment and its overrides in, a comparison out."""

from dataclasses import asdict, replace
from functools import cache
from pathlib import Path

from hydra.core.override_parser.types import Override

from cdm_cli.cli.console import print_table, stderr, stdout
from cdm_cli.cli.launch import Launcher
from cdm_cli.cli.overrides import Configs, Values, config_text, hydra_errors, quoted, with_files
from cdm_cli.config import typed
from cdm_cli.errors import InputError, require
from cdm_cli.runs.benchmark.folder import check_same_data, check_same_grid, start, stored_plan
from cdm_cli.runs.benchmark.plan import Plan, make_plan
from cdm_cli.runs.benchmark.run import Outcome, benchmark
from cdm_cli.runs.benchmark.settings import GRID_KEYS, BenchmarkSettings
from cdm_cli.runs.benchmark.tables import overview, slip_tables
from cdm_cli.runs.folder import check_free

FOR_OWN_SCORES = "experiment=own_exam"
LIST_FOR = dict(zip(("model", "data", "train_ratio", "seed"), GRID_KEYS, strict=True))


def run_benchmark(
    overrides: list[str],
    data_options: dict[str, str | None],
    out: Path | None,
    resume: bool,
    show_config: str | None,
    config_dir: Path | None,
) -> int:
    configs = Configs("benchmark", config_dir)
    given = configs.parse(overrides)
    keys, lines = {each.key_or_group for each in given}, [_for_hydra(each) for each in given]
    if data_options["scores"] or "data.scores" in keys:
        require("datasets" not in keys, "Give either datasets=[...] or --scores, not both.")
        lines = lines if "experiment" in keys else [FOR_OWN_SCORES, *lines]
    values, hydra_config = configs.compose(lines)
    settings = _settings(with_files(values, **data_options))
    if show_config:
        stdout.print(config_text(show_config, asdict(settings), hydra_config), end="")
        return 0
    launcher = Launcher(configs, lines, hydra_config)
    with hydra_errors():
        out = out or (Path(hydra_config.sweep.dir) if hydra_config.sweep.dir else None)

    def asked_for() -> Plan:
        return _plan(settings, config_dir, models_were_chosen="models" in keys)

    if not resume:
        check_free(out)
        plan = asked_for()
        folder = start(plan, out)
    elif out is None:
        raise InputError("--resume needs the benchmark's folder: add --out FOLDER.")
    else:
        folder, plan = out, stored_plan(out)
        if any(data_options.values()) or any(
            key != "workers" and not key.startswith("hydra") for key in keys
        ):
            check_same_grid(plan, asked_for())
        check_same_data(plan)
        if "workers" in keys:
            plan = replace(plan, settings=replace(plan.settings, workers=settings.workers))

    for note in plan.notes:
        stderr.print(note, style="yellow")
    outcome = benchmark(plan, folder, launcher.run)
    _show(outcome, folder)
    return 1 if outcome.problems else 0


def _for_hydra(override: Override) -> str:
    key, line = override.key_or_group, str(override.input_line)
    require(key not in LIST_FOR, f"A benchmark takes a list: {LIST_FOR.get(key)}=[A,B] in place of '{line}'.")
    require(
        not override.is_sweep_override(),
        f"'{line}' has several values. "
        + (f"Write them as a list: {key}=[A,B]." if key in GRID_KEYS else "Give one, or define variants."),
    )
    # Which of these keys exist depends on the models, so the plan checks them, and Hydra only carries them.
    is_open = key.startswith(("model.", "data.", "variants.")) and not override.is_delete()
    return f"++{line.lstrip('+')}" if is_open else line


def _settings(values: Values) -> BenchmarkSettings:
    """One value may stand for a list of one."""
    for key in (*GRID_KEYS, "metrics", "slip_detectors"):
        require(not isinstance(values.get(key), dict), f"{key} must be a list: {key}=[A,B].")
        if isinstance(values.get(key), str | int | float):
            values[key] = [values[key]]
    return typed(BenchmarkSettings, values)


def _plan(settings: BenchmarkSettings, config_dir: Path | None, models_were_chosen: bool) -> Plan:
    @cache
    def defaults(group: str, name: str) -> Values:
        return Configs("train", config_dir).compose([f"{group}={quoted(name)}"])[0][group]

    return make_plan(settings, defaults, models_were_chosen)


def _show(outcome: Outcome, folder: Path) -> None:
    results, check = outcome.results, outcome.check
    overviews = (overview(results, data) for data in results.top["data"].unique())
    for table in (*overviews, *slip_tables(outcome.slips)):
        if table.rows:
            print_table(table.title, table.header, table.rows)
    for caution in results.cautions:
        stderr.print(caution, style="yellow")
    for problem in outcome.problems:
        stderr.print(problem, style="red")
    if results.failures or outcome.slips.failures:
        stderr.print(f"To try those again, use --resume with --out {folder}")
    stdout.print(f"\nSummary: {folder / 'summary.csv'}")
    if not results.done.empty:
        stdout.print(f"Tables and figures: {folder / 'results.md'}")
    if results.plan.settings.expected:
        within = (
            f"{check.checked - len(check.failures)} of the {check.checked} jobs with a stored RMSE match it."
        )
        stdout.print(within if check.checked else "None of these jobs has a stored RMSE to match.")
    for verdict in outcome.verdicts:
        stdout.print(f"\n{verdict}", style="bold")
