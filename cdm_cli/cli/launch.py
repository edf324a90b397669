"""Running many training jobs through Hydra's multirun, so that one job's death costs no other its result."""

import logging
import os
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from traceback import walk_tb
from typing import Any

import hydra
from hydra.core.hydra_config import HydraConfig
from hydra.core.utils import JobReturn
from hydra.experimental.callback import Callback
from joblib import cpu_count, effective_n_jobs
from joblib.externals.loky import BrokenProcessPool, get_reusable_executor
from omegaconf import DictConfig

from cdm_cli.cli.console import show_log, stderr
from cdm_cli.cli.overrides import Configs, quoted
from cdm_cli.errors import InputError, require
from cdm_cli.paths import CONF
from cdm_cli.runs.folder import read_record, record_failure
from cdm_cli.runs.settings import TrainSettings
from cdm_cli.runs.train import train

MARKER = "multirun.yaml"  # Hydra's record of a sweep, which also claims its folder
Jobs = Mapping[int, TrainSettings]  # by number, which names the job's subfolder
logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Launcher:
    configs: Configs
    overrides: Sequence[str]  # those that all jobs share, `hydra/launcher=` among them
    hydra_config: DictConfig  # what those compose to

    def __post_init__(self) -> None:
        require(
            self.hydra_config.runtime.choices["hydra/sweeper"] == "basic",
            "Only Hydra's basic sweeper is supported. Leave out hydra/sweeper.",
        )
        require(
            not any(each.lstrip("+").startswith("hydra.sweep.subdir") for each in self.overrides),
            "Sweep jobs always get a numbered subfolder. Leave out hydra.sweep.subdir.",
        )

    @property
    def name(self) -> str:
        return str(self.hydra_config.runtime.choices["hydra/launcher"])

    def run(self, folder: Path, jobs: Jobs, swept: Sequence[str] = ()) -> None:
        """Run each job into `folder/<number>`. `swept` are the overrides that make these jobs, if any do."""
        task = _Task(folder.resolve(), self._with_workers(jobs))
        waiting = list(jobs)
        while waiting:
            by_number = [f"+job={','.join(map(str, waiting))}", "hydra.sweeper.params=null"]
            subfolder = "hydra.sweep.subdir=" + ("${hydra.job.num}" if swept else "${job}")
            try:
                self._multirun(task, [*(swept or by_number), subfolder])
                return
            except KeyboardInterrupt as interrupt:
                for submitted in _submitit_jobs(interrupt):
                    submitted.cancel(check=False)
                get_reusable_executor(kill_workers=True).shutdown(kill_workers=True)
                raise
            except Exception as error:
                cause = str(error).strip().partition("\n")[0]
                logger.warning("The %s launcher reports: %s", self.name, cause)
                for submitted in _submitit_jobs(error):
                    submitted.wait()
                # Joblib gives up on every job when one of its own processes dies. Start those that are left.
                not_started = [number for number in waiting if not any((folder / str(number)).glob("*"))]
                if not isinstance(error, BrokenProcessPool) or not_started == waiting:
                    for number in not_started:
                        record_failure(folder / str(number), error)
                    return
                waiting, swept = not_started, ()

    def _multirun(self, task: "_Task", swept: Sequence[str]) -> None:
        os.environ["HYDRA_FULL_ERROR"] = "1"
        quiet = ["hydra/job_logging=none", "hydra/hydra_logging=none"]
        where = f"hydra.sweep.dir={quoted(task.folder)}"
        sys.argv = ["cdm", "--multirun", *self.configs.search_path, *quiet, *self.overrides, where, *swept]
        hydra.main(str(CONF), self.configs.name, version_base="1.3")(lambda config: task.run(config))()

    def _with_workers(self, jobs: Jobs) -> Jobs:
        """Jobs that share this machine share its cores. On a cluster each takes those that it is given."""
        at_once = {"submitit_local": len(jobs)}.get(self.name, 1)
        if self.name == "joblib":
            at_once = min(len(jobs), effective_n_jobs(self.hydra_config.launcher.n_jobs))
        if at_once <= 1:
            return jobs
        share = max(1, cpu_count() // at_once)
        return {number: replace(job, workers=job.workers or share) for number, job in jobs.items()}


class BriefReturn(Callback):
    """Drop the configs from a job's result, so that it goes back in one write.

    Joblib waits for ever for the rest of a long result if its worker is killed while sending it.
    """

    def on_job_end(self, config: DictConfig, job_return: JobReturn, **kwargs: Any) -> None:
        job_return.cfg = job_return.hydra_cfg = None


def _submitit_jobs(error: BaseException) -> list[Any]:
    """Hydra's submitit launcher raises at the first dead job, and leaves the others running unwatched.

    It hands out no handles on them, so they are taken from its frame.
    """
    for frame, _ in walk_tb(error.__traceback__):
        if frame.f_globals["__name__"].endswith("submitit_launcher") and "jobs" in frame.f_locals:
            return frame.f_locals["jobs"]
    return []


@dataclass(frozen=True)
class _Task:
    folder: Path
    jobs: Jobs

    def run(self, config: DictConfig) -> None:
        """Train in a child process, which is kept for the next job unless this one kills it."""
        number = int(config.get("job", HydraConfig.get().job.num))
        settings, folder = self.jobs[number], self.folder / str(number)
        child = get_reusable_executor(max_workers=1)
        try:
            child.submit(_train, settings, folder).result()
        except BrokenProcessPool:
            record_failure(folder, RuntimeError("The job was killed, perhaps for lack of memory."))
        except KeyboardInterrupt as interrupt:
            child.shutdown(kill_workers=True)
            record_failure(folder, interrupt)
            raise
        status = (read_record(folder) or {}).get("status", "failed")
        stderr.print(f"Job {number}: {settings.model_name} on {settings.data.label}, {status}")


def _train(settings: TrainSettings, folder: Path) -> None:
    show_log()
    try:
        train(settings, folder)
    except Exception as error:
        record_failure(folder, error)
        if not isinstance(error, InputError | OSError):
            with suppress(OSError):
                stderr.print_exception()
