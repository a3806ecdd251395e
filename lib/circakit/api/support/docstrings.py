"""What the commands' docstrings share, and the form of a command that gives only its table."""

import inspect
from collections.abc import Callable
from functools import wraps
from textwrap import dedent
from typing import ParamSpec, TypeVar

import pandas as pd

from circakit.results import Result

P = ParamSpec("P")
R = TypeVar("R")

SHARED = {
    "table": """
        table : DataFrame, path, AnnData or Study
            Identifiers are the index or the first column of names. A list of paths, or a dict of
            tables by name, is several conditions, joined on their identifiers.""",
    "samples": """
        samples : DataFrame or path, optional
            The sample sheet: `sample`, `time_h`, and any other columns; or a GEO series matrix.
            By default, times and conditions come from the table's own headers or columns.""",
    "by": """
        by : str, optional
            The column of conditions, if that is not `condition`. "none" pools all the samples.""",
    "reading": """
        layout : {"columns", "rows", "long"}, optional
            Samples in columns, samples in rows, or a measurement in each row. This and the next
            four are found unaided where the table has one reading.
        id : str, optional
            The column that names the features.
        value : str, optional
            A long table's column of measurements.
        sep : str, optional
            A text file's separator.
        worksheet : str, optional
            By default, a workbook's first visible worksheet that holds a table.""",
    "scale": """
        scale : {"auto", "as-is", "log2", "counts", "ct"}, default "auto"
            Leave the values as they are, take their logs, treat them as sequencing counts, or as
            qPCR cycle thresholds, where lower means more.""",
    "zeros": """
        zeros : {"auto", "missing", "measured"}, default "auto"
            Whether 0 means "not quantified".""",
    "normalise": """
        normalise : bool, optional
            Whether to even out the samples' loading. By default that is done for counts, and
            under `scale="auto"` for any genome-wide table.""",
    "design": """
        subject : str, optional
            The column of subjects that were measured repeatedly, or "none". By default, the sheet's
            `subject`, `donor`, `individual`, `patient`, `animal` or `mouse`, if they recur.
        adjust : str or list of str, optional
            Columns of covariates, as numbers or groups, or "none". By default, `batch` and `sex`.
        fdr : float, default 0.05
            The false-discovery rate for calls, classes, summaries and figures.
        min_amplitude : float, default 0
            On the scale analysed. A row with a smaller amplitude gets q = 1.""",
    "symbols": """
        symbols : {"mouse", "human", "rat"}, optional
            Add `symbol` for Ensembl or Entrez IDs, from a table that is downloaded once.""",
}


def fill_docstring(function: Callable[P, R]) -> Callable[P, R]:
    """Fill in each `{name}` of SHARED."""
    text = inspect.cleandoc(function.__doc__ or "")
    for name, entry in SHARED.items():
        text = text.replace(f"{{{name}}}", dedent(entry).strip())
    function.__doc__ = text
    return function


def as_table(whole: Callable[P, Result], name: str, doc: str) -> Callable[P, pd.DataFrame]:
    """The same function, giving only `.results`. `doc` may take whole `{Sections}` from it."""

    @wraps(whole, assigned=["__module__"])
    def table(*arguments: P.args, **keywords: P.kwargs) -> pd.DataFrame:
        # A table has no place for its provenance, so the inputs need no checksums.
        return inspect.unwrap(whole)(*arguments, **keywords).results

    doc = inspect.cleandoc(doc)
    for section in (whole.__doc__ or "").split("\n\n"):
        doc = doc.replace("{" + section.partition("\n")[0] + "}", section)
    signature = inspect.signature(whole).replace(return_annotation=pd.DataFrame)
    table.__dict__.update(__signature__=signature)
    table.__doc__, table.__name__, table.__qualname__ = doc, name, name
    return table
