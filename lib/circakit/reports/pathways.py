"""The report of `pathways`."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from circakit import plots
from circakit.plots import style
from circakit.plots.pathways import MOST_CONDITIONS, MOST_NAMED_MEMBERS
from circakit.reports.page import (
    MEMBER_SCRIPTS,
    KeyNumber,
    Page,
    estimate_with_interval,
    move_to_front,
    pack_numbers,
)
from circakit.reports.study import count_by_condition, study_sections
from circakit.rhythms.pathways.result import Pathways, SetRhythms
from circakit.stats.replicates import replicate_means

GUIDE = (
    "q_value asks whether the set's mean has a rhythm. enrichment_q_value asks whether its members "
    "are more in step than the table's other genes. The peak, with its 90% interval, and the "
    "amplitude are those of the mean."
)


def pathways_page(analysis: Pathways) -> Page:
    """Make the page of the sets' rhythms."""
    table = analysis.results
    if len(analysis.conditions) == 1:
        table = table.drop(columns="condition")
    main_columns = ["set", "condition", "peak_h", "q_value", "enrichment_q_value", "features"]
    return Page(
        heading="Pathways",
        numbers=_key_numbers(analysis),
        figures=_dials(analysis),
        table=move_to_front(table, main_columns),
        guide=GUIDE,
        sort_by="enrichment_p_value" if table.enrichment_p_value.notna().any() else "p_value",
        series=_member_data(analysis),
        scripts=MEMBER_SCRIPTS,
        **study_sections(analysis),
    )


def _key_numbers(analysis: Pathways) -> list[KeyNumber]:
    called = [
        (name, (sets.q_value < analysis.fdr).sum(), len(sets))
        for name, sets in analysis.by_condition
    ]
    enriched = analysis.results["set"][analysis.results.enrichment_q_value < analysis.fdr]
    where = ", in any condition" if len(called) > 1 else ""
    return [
        *count_by_condition(called, "sets", analysis.fdr),
        KeyNumber(f"{enriched.nunique():,}", f"are more in step than other genes{where}"),
    ]


def _dials(analysis: Pathways) -> dict[str, Figure]:
    """Draw each condition's dial. Empty ones come last, so that the report opens with a picture."""
    is_empty = {
        name: not (sets.q_value < analysis.fdr).any() for name, sets in analysis.by_condition
    }
    figures = {}
    for name in sorted(is_empty, key=is_empty.__getitem__)[:MOST_CONDITIONS]:
        where = f" in {name}".replace(". ", ".\N{NO-BREAK SPACE}") if name else ""
        caption = (
            f"When the leading pathways peak{where}. Rhythmic sets, with 90% intervals; those in "
            "blue are also enriched. A set that mostly repeats a more enriched one is left out."
        )
        figures[caption] = plots.pathway_dial(analysis, name)
    return figures


def _member_data(analysis: Pathways) -> dict[str, Any]:
    """Gather what members.js draws."""
    return {
        "conditions": [_condition_data(rhythm) for rhythm in analysis.rhythms],
        "colours": style.PALETTE[:MOST_NAMED_MEMBERS],
        "unit": "Level (z-score)",
        "symbol": "set",
        "statements": [
            [("In {}: ", "condition"), ("{} members", "features"), (", q = {}", "q_value")],
            [("Enrichment q = {}", "enrichment_q_value")],
            [*estimate_with_interval("Peak at {} h", "peak_h"), (", amplitude {}", "amplitude")],
        ],
    }


def _condition_data(rhythm: SetRhythms) -> dict[str, Any]:
    """Gather one condition's sets, with only the genes that are in any of them."""
    times = rhythm.means.times
    used = np.unique(rhythm.members.indices)
    return {
        "name": rhythm.means.name,
        "sets": rhythm.names.tolist(),
        "genes": rhythm.genes[used].tolist(),
        "members": pack_numbers(np.searchsorted(used, rhythm.members.indices)),
        "starts": rhythm.members.indptr.tolist(),
        "leading": [np.searchsorted(used, genes).tolist() for genes in rhythm.leading],
        "hours": np.unique(times).tolist(),
        "levels": pack_numbers(replicate_means(rhythm.z_scores[used], times)[0]),
        "times": times.tolist(),
        "samples": rhythm.means.samples.tolist(),
        "means": pack_numbers(rhythm.means.values),
        "curves": pack_numbers(np.column_stack(rhythm.curves)),
    }
