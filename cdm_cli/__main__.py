"""`python -m cdm_cli` is the `cdm` command."""

from cdm_cli.cli.app import main

if __name__ == "__main__":
    main()
