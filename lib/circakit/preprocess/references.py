"""Reference rows, which every sample is set against: qPCR's reference genes, or spike-ins."""

import re
from collections.abc import Sequence

import numpy as np

from circakit.errors import InputError, format_names, option
from circakit.preprocess.scales import LOWEST_RAW_CT, THRESHOLD_WORDS
from circakit.stats.arrays import Array
from circakit.study import Study

_USUAL_REFERENCE_GENES = re.compile(
    r"actb|(b|beta|β)?.?actin|gapdh|hprt1?|tbp|b2m|ppi[ab]|cyclophilin.?[ab]?|rplp0|36b4|arbp|"
    r"rpl(13a|19|32)|rp49|rps(9|18)|(rn)?18s(.?rrna)?|gusb|ywhaz|hmbs|sdha|ubc|pgk1|eef1a1|"
    r"eif2a|u6|act2|ubq10|ipp2",
    re.IGNORECASE,
)


def find_references(study: Study, names: Sequence[str]) -> Array:
    """Mark the rows that have these names, in any letter case, as identifier or as symbol."""
    known = np.char.lower(_row_names(study))
    is_reference = np.zeros(len(study.ids), dtype=bool)
    for name in names:
        matches = (known == name.strip().lower()).any(axis=0)
        if not matches.any():
            raise InputError(
                f"{option('normalise_to')} names a row, but there is no {name!r} among "
                f"{format_names(study.titles)}."
            )
        is_reference |= matches
    if is_reference.all():
        raise InputError(f"{option('normalise_to')} names every row, and leaves none to test.")
    return is_reference


def reference_levels(logs: Array) -> Array:
    """Average the references' `logs` (rows, samples) in each sample, with NaN if it has none.

    Each is first centred, so that a gap in one does not move its sample to the others' level.
    """
    logs = np.ma.masked_invalid(logs)
    if not logs.count():
        raise InputError(f"the rows that {option('normalise_to')} names have no values.")
    means = logs.mean(axis=1, keepdims=True)
    return ((logs - means).mean(axis=0) + means.mean()).filled(np.nan)


def ask_about_reference_genes(study: Study) -> None:
    """Refuse raw thresholds that include a usual reference gene, which was measured to be used.

    Without it, the amount of cDNA in each sample passes for a rhythm in every gene, or hides one.
    """
    is_raw = (
        np.fmin.reduce(np.where(study.values == 0, np.nan, study.values), axis=1) > LOWEST_RAW_CT
    )
    names = _row_names(study)[-1, is_raw].tolist()
    if len(study.ids) > 1 and (usual := list(filter(_USUAL_REFERENCE_GENES.fullmatch, names))):
        raise InputError(
            f"these are raw qPCR thresholds, and include what is usually a reference gene: "
            f"{format_names(usual)}. To set each sample against it, give "
            f"{option('normalise_to', usual[0])}; or else {option('normalise', False)}."
        )


def _row_names(study: Study) -> Array:
    """Return (3, rows) each row's identifier, its title, and that without a word such as Ct."""
    genes = [THRESHOLD_WORDS.sub("", title).strip(" _.-()[]") for title in study.titles]
    return np.array([study.ids.astype(str), study.titles, genes])
