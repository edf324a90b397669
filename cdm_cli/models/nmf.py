"""Non-negative matrix factorisation (Lee and Seung, 2000), over the answered cells only."""

from cdm_cli.models.factorisation.model import Factorisation


class NMF(Factorisation):
    non_negative = True
