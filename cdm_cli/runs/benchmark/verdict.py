"""The comparison in plain sentences."""

from cdm_cli.evaluation.comparison import SIGNIFICANCE
from cdm_cli.runs.benchmark.results import Results

FEW_SPLITS = 5


def verdicts(results: Results) -> list[str]:
    """One for each data set, at the top ratio. It goes by RMSE, since MAE rewards overconfidence."""
    return [_verdict(results, data) for data in results.top["data"].unique()]


def _verdict(results: Results, data: str) -> str:
    ratio, tests, means = results.top_ratio, results.tests, results.means
    means = means[(means["data"] == data) & (means["train_ratio"] == ratio)].set_index("variant")
    best = results.best[data, ratio, "rmse"]
    error = f"test RMSE {means['rmse'][best]:.4f}"
    if len(means) == 1:
        return f"On {data}, {best} ({error}) has no other model to be compared with."
    if means["seeds"][best] == 1:
        return (
            f"On {data}, {best} has the lowest error ({error}), "
            "but one split cannot tell models apart: give several seeds."
        )

    tests = tests[(tests["data"] == data) & (tests["train_ratio"] == ratio)]
    tests = tests[(tests["metric"] == "rmse") & (tests["role"] == "best")].sort_values("difference")
    is_worse = (tests["p_holm"] < SIGNIFICANCE) & (tests["difference"] > 0)
    worse, level = list(tests["variant"][is_worse]), list(tests["variant"][~is_worse])
    clauses = [f"On {data}, {best} predicts best ({error} over {means['seeds'][best]} splits)"]
    if level:
        clauses.append(f"{_listed(level)} cannot be told from it")
    if worse:
        clauses.append(f"{_listed(worse)} {'does' if len(worse) == 1 else 'do'} worse")
    verdict = "; ".join(clauses) + "."
    if level and means["seeds"][best] < FEW_SPLITS:
        verdict += " So few splits can miss even a large gap: more seeds would show it."

    with_skills = {variant.name for variant in results.plan.variants if variant.has_skills}
    runners_up = [name for name in tests["variant"] if name in with_skills]
    if runners_up and best not in with_skills:
        verdict += f" As {best} diagnoses no skills, the best choice for those is {runners_up[0]}."
    return verdict


def _listed(names: list[str]) -> str:
    return " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))
