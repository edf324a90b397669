"""Test RMSE of every model under its defaults, on the fixed splits that the peers were measured on."""

import os
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from benchmarks.commands import print_markdown
from cdm_cli.config import model_settings
from cdm_cli.data.catalogue import load_dataset
from cdm_cli.data.cells import read_cells
from cdm_cli.evaluation.metrics import metrics
from cdm_cli.models import MODELS, model_class
from cdm_cli.models.contract import Runtime
from cdm_cli.runs.execution import run_work

SPLITS = Path(os.environ.get("CDM_SHARED_DIR", "../shared")) / "splits"
# The best of R's mirt 1.46, EduCDM's KaNCD, the AE-NMCF authors' code and a ridge logistic regression.
BEST_PEER = {
    "frcsub-train80": "0.3484 KaNCD",
    "frcsub-train20": "0.3867 mirt",
    "math1-train80": "0.3924 mirt",
    "math1-train20": "0.4023 mirt",
    "math2-train80": "0.4004 mirt",
    "math2-train20": "0.4131 mirt",
    "frcsub-authors": "0.355 AE-NMCF",
    "junyi-authors": "0.452 AE-NMCF",
    "slp_bio-authors": "0.411 AE-NMCF",
    "slp_eng-authors": "0.626 AE-NMCF",
    "slp_his-authors": "",
    "assist09-authors": "0.4168 (AUC 0.781) ridge",
}


def errors(split: str, runtime: Runtime, models: Iterable[str] = MODELS) -> list[str]:
    exam = load_dataset(split.partition("-")[0]).exam
    held_out = np.zeros(exam.n_answers, bool)
    held_out[exam.find(read_cells(SPLITS / f"{split}.csv", exam))] = True
    seen, test = exam.typed_by(~held_out).with_answers(~held_out), exam.with_answers(held_out)
    found = []
    for name in models:
        model, fit = model_class(name).fit(seen, model_settings(name), np.random.default_rng(0), runtime)
        error = metrics(test, model.score(seen, test.cells, runtime).predicted)
        auc = f" (AUC {error['auc']:.3f})" if "AUC" in BEST_PEER[split] else ""
        found.append(f"{error['rmse']:.4f}{auc}{'' if fit.converged else ' †'}")
    return found


def main() -> None:
    if not SPLITS.is_dir():
        print(f"No accuracy table: it needs the fixed splits in {SPLITS}, which are not ours to distribute.")
        return

    def table(runtime: Runtime) -> None:
        rows = ([split, *errors(split, runtime), peer] for split, peer in BEST_PEER.items())
        print_markdown(["split", *(f"`{name}`" for name in MODELS), "best peer"], rows)

    run_work(table, workers=None)


if __name__ == "__main__":
    main()
