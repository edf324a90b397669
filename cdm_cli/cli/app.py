"""The commands and their options. Each imports its work late, so that --help is quick."""

import atexit
import gc
import os
import signal
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from cdm_cli.errors import InputError

app = typer.Typer(
    help="Cognitive diagnosis: who has mastered which skill, from exam scores and a Q-matrix.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


class Method(StrEnum):
    posterior = "posterior"
    paper = "paper"
    random = "random"


class Shown(StrEnum):
    job = "job"
    hydra = "hydra"
    all = "all"


def _at_home(path: Path | None) -> Path | None:
    """A shell leaves the ~ of --out=~/results as it is."""
    return path and path.expanduser()


Overrides = Annotated[list[str] | None, Argument(metavar="[KEY=VALUE]...", help="Hydra overrides.")]
RunAndOverrides = Annotated[
    list[str] | None,
    Argument(
        metavar="[RUN] [KEY=VALUE]...", help="A training run's folder (default: the newest), and overrides."
    ),
]
Scores = Annotated[Path | None, Option(metavar="FILE", help="A table or workbook of scores.")]
QMatrix = Annotated[Path | None, Option(metavar="FILE", help="A table of the skills that each item needs.")]
Sheet = Annotated[str | None, Option(metavar="NAME", help="The workbook's sheet that holds the scores.")]
Encoding = Annotated[str | None, Option(metavar="NAME", help="The files' encoding, where it is misread.")]
Out = Annotated[
    Path | None,
    Option(metavar="DIR", callback=_at_home, help="A new or empty folder. Default: outputs/<date>/<time>."),
]
Cfg = Annotated[Shown | None, Option("--cfg", "-c", help="Show the settings, and run nothing.")]
ConfigDir = Annotated[
    Path | None,
    Option("--config-dir", "-cd", metavar="DIR", callback=_at_home, help="Your own Hydra configs."),
]


def _data_options(
    scores: Path | None, q_matrix: Path | None, sheet: str | None, encoding: str | None
) -> dict[str, str | None]:
    from cdm_cli.cli.overrides import absolute

    return {"scores": absolute(scores), "q_matrix": absolute(q_matrix), "sheet": sheet, "encoding": encoding}


def _version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"cdm {version('cdm-cli')}")
        raise typer.Exit


@app.callback()
def _start(
    version: Annotated[bool, Option("--version", callback=_version, help="Show the version.")] = False,
) -> None:
    from cdm_cli.cli.console import show_log

    show_log()


@app.command()
def train(
    overrides: Overrides = None,
    scores: Scores = None,
    q_matrix: QMatrix = None,
    test: Annotated[Path | None, Option(metavar="FILE", help="Cells to hold out: examinee,item.")] = None,
    out: Out = None,
    multirun: Annotated[bool, Option("--multirun", "-m", help="Sweep over KEY=A,B,C.")] = False,
    sheet: Sheet = None,
    encoding: Encoding = None,
    cfg: Cfg = None,
    config_dir: ConfigDir = None,
) -> None:
    """Fit a model to an exam, and diagnose its examinees.

    \b
    cdm train                                        the demo exam
    cdm train --scores marks.xlsx --q-matrix q.csv   your own
    cdm train model=fuzzycdf data=math1              a published one
    cdm train -m model=dina,irt train_ratio=0.4,0.8  a sweep

    Models: fuzzycdf_pooled (the default), fuzzycdf, aenmcf, dina, irt, pmf, nmf, item_mean.
    `--cfg job` shows every setting.
    """
    from cdm_cli.cli.train import run_train

    files = _data_options(scores, q_matrix, sheet, encoding)
    raise typer.Exit(run_train(overrides or [], files, test, out, multirun, cfg, config_dir))


@app.command()
def predict(
    arguments: RunAndOverrides = None,
    scores: Annotated[Path | None, Option(metavar="FILE", help="New examinees' scores.")] = None,
    pairs: Annotated[Path | None, Option(metavar="FILE", help="Cells to predict: examinee,item.")] = None,
    out: Out = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
) -> None:
    """Predict unseen answers, or diagnose new examinees, without refitting."""
    from cdm_cli.cli.scoring import run_predict

    run_predict(arguments or [], _data_options(scores, None, sheet, encoding), pairs, out)


@app.command()
def detect_slip(
    arguments: RunAndOverrides = None,
    scores: Annotated[Path | None, Option(metavar="FILE", help="New examinees' scores.")] = None,
    labels: Annotated[Path | None, Option(metavar="FILE", help="Known slips: examinee,item,slip.")] = None,
    method: Annotated[
        Method, Option(help="paper is Eq. 18-29 as printed; random, its baseline.")
    ] = Method.posterior,
    top: Annotated[int, Option(min=1, metavar="K", help="How many of the likeliest to show.")] = 10,
    out: Out = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
) -> None:
    """Give every answer its probability of being a slip or a guess."""
    from cdm_cli.cli.scoring import run_detect_slip

    run_detect_slip(
        arguments or [], _data_options(scores, None, sheet, encoding), labels, method.value, top, out
    )


@app.command()
def benchmark(
    overrides: Overrides = None,
    scores: Scores = None,
    q_matrix: QMatrix = None,
    out: Out = None,
    resume: Annotated[bool, Option("--resume", help="Do only what is left in the --out folder.")] = False,
    sheet: Sheet = None,
    encoding: Encoding = None,
    cfg: Cfg = None,
    config_dir: ConfigDir = None,
) -> None:
    """Compare models on paired splits.

    \b
    cdm benchmark                                       every model on the demo exam
    cdm benchmark --scores marks.xlsx --q-matrix q.csv  which model suits your exam
    cdm benchmark experiment=fuzzycdf_paper             or aenmcf_paper
    cdm benchmark models=[irt,dina] datasets=[ecpe] train_ratios=[0.5,0.8] seeds=[0,1,2]
    """
    from cdm_cli.cli.benchmark import run_benchmark

    files = _data_options(scores, q_matrix, sheet, encoding)
    raise typer.Exit(run_benchmark(overrides or [], files, out, resume, cfg, config_dir))


@app.command()
def report(
    run: Annotated[
        Path | None, Argument(metavar="[RUN]", help="A train or predict folder (default: the newest).")
    ] = None,
    examinee: Annotated[
        str | None, Option(metavar="ID", help="Write this examinee's one-page handout.")
    ] = None,
    handouts: Annotated[bool, Option("--handouts", help="Write every examinee's handout.")] = False,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Where to write; a folder with --handouts.")
    ] = None,
) -> None:
    """Write the diagnosis as one web page, or as handouts."""
    from cdm_cli.cli.report import run_report

    run_report(run, examinee, handouts, out)


@app.command()
def simulate(
    overrides: Overrides = None,
    q_matrix: Annotated[
        Path | None, Option(metavar="FILE", help="Your own items, in place of made-up ones.")
    ] = None,
    out: Out = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
) -> None:
    """Make up an exam, with its true skills and slips.

    Keys: model, examinees, items, skills, subjective, missing, seed.
    """
    from cdm_cli.cli.simulate import run_simulate

    run_simulate(overrides or [], _data_options(None, q_matrix, sheet, encoding), out)


@app.command()
def check(
    scores: Annotated[Path, Option(metavar="FILE", help="A table or workbook of scores.")],
    overrides: Overrides = None,
    q_matrix: QMatrix = None,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Save the answers as examinee,item,score.")
    ] = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
) -> None:
    """Show how your files are read, and fit nothing."""
    from cdm_cli.cli import check
    from cdm_cli.cli.overrides import data_settings

    check.check(data_settings(overrides or [], _data_options(scores, q_matrix, sheet, encoding)), out)


datasets = typer.Typer(rich_markup_mode=None)
app.add_typer(datasets, name="datasets")


@datasets.callback(invoke_without_command=True)
def list_datasets(context: typer.Context) -> None:
    """List the published data sets, and say which are at hand."""
    from cdm_cli.cli.datasets import list_datasets

    if context.invoked_subcommand is None:
        list_datasets()


@datasets.command()
def fetch(name: str) -> None:
    """Download a data set to your cache."""
    from cdm_cli.cli.datasets import fetch_dataset

    fetch_dataset(name)


def main() -> None:
    # Searching the libraries' long-lived objects for garbage, as they load and at exit, takes over a second.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts with it ignored
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        app(prog_name="cdm")
    except InputError as error:
        _fail(2, str(error))
    except OSError as error:
        _fail(1, f"{error.strerror or error}{f': {error.filename}' if error.filename else ''}")
    except MemoryError:
        _fail(1, "Out of memory.")
    except SystemExit as stop:
        if stop.code == 130:  # Typer's word for Ctrl-C
            print("Interrupted.", file=sys.stderr, flush=True)
            os._exit(130)  # a normal exit would wait for compiled work on other threads
        raise


def _fail(status: int, message: str) -> None:
    print(f"Error: {message}", file=sys.stderr)
    sys.exit(status)
