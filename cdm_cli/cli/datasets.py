"""`cdm datasets`: list the data sets, or fetch one."""

from rich import box
from rich.table import Table

from cdm_cli.cli.console import stdout
from cdm_cli.data import catalogue
from cdm_cli.data.catalogue import DEMO, Dataset, download, find_dataset, load_dataset
from cdm_cli.errors import InputError


def list_datasets() -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    table.add_column("name", no_wrap=True)
    table.add_column("what")
    for heading in ("examinees", "items", "skills"):
        table.add_column(heading, justify="right", no_wrap=True)
    table.add_column("at hand", no_wrap=True)
    demo = load_dataset(DEMO).exam
    sizes = (demo.n_examinees, demo.n_items, demo.n_skills)
    table.add_row(DEMO, "Simulated exam", *(f"{size:,}" for size in sizes), "yes")
    faults: list[str] = []
    for dataset in catalogue.published_datasets().values():
        sizes = (dataset.examinees, dataset.items, dataset.skills)
        table.add_row(dataset.name, dataset.title, *(f"{size:,}" for size in sizes), _state(dataset, faults))
    stdout.print(table)
    for fault in faults:
        stdout.print(fault, soft_wrap=True)
    stdout.print(
        "\nUse one with `cdm train data=NAME`, which downloads it if it is not at hand.\n"
        "`cdm datasets fetch NAME` only downloads it, and shows its terms and source."
    )


def fetch_dataset(name: str) -> None:
    if name == DEMO:
        stdout.print("demo ships with cdm, so there is nothing to fetch.")
        return
    dataset = find_dataset(name)
    if folder := dataset.at_hand():  # a download shows the terms itself
        stdout.print(f"Terms: {dataset.terms}\nSource: {dataset.citation}")
    stdout.print(f"{name} is in {folder or download(dataset)}", soft_wrap=True)


def _state(dataset: Dataset, faults: list[str]) -> str:
    try:
        return "yes" if dataset.at_hand() else "no"
    except InputError as error:
        faults.append(str(error))
        return "damaged"
