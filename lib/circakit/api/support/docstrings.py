"""The text that the commands' docstrings share, and the twin of a command that gives its table."""

import inspect
from collections.abc import Callable
from functools import wraps
from textwrap import dedent
from typing import ParamSpec, TypeVar

import pandas as pd

from circakit.results import Result

P = ParamSpec("P")
R = TypeVar("R")

# The entries of a Parameters section, by the placeholder that stands for them.
SHARED_PARAMETERS = {
    "table": """
        table : DataFrame, path, AnnData or Study
            Identifiers are the index or the first column of names. A list of paths, or a dict of
            tables by name, is several conditions, joined on their identifiers; or the samples of
            one, if each holds one sample, as STAR's, salmon's and kallisto's files do.""",
    "samples": """
        samples : DataFrame or path, optional
            The sample sheet: the samples' names, `time_h`, and other columns; or a series matrix.
            By default, times and conditions come from the table's own headers or columns.""",
    "by": """
        by : str, optional
            The column of conditions, if that is not `condition`. "none" pools all the samples.""",
    "reading": """
        layout : {"columns", "rows", "long"}, optional
            Samples in columns, samples in rows, or a measurement in each row. This and the next
            four are needed only if the table could be read in more than one way.
        id : str, optional
            The column that names the features.
        value : str, optional
            A long table's column of measurements, a quantifier's column, or the title of one of
            a file's several tables.
        sep : str, optional
            A text file's separator.
        worksheet : str, optional
            By default, a workbook's first visible worksheet that holds a table.
        layer : str, optional
            An AnnData's layer. By default `counts` if there is one, and otherwise `X`.
        lights_on : str, optional
            Such as "07:00". Dates and times of day become hours since lights-on of the first day,
            and not since its midnight.""",
    "scale": """
        scale : {"auto", "as-is", "log2", "counts", "ct"}, default "auto"
            Leave the values as they are, take their logs, treat them as sequencing counts, or as
            qPCR cycle thresholds, where lower means more.""",
    "zeros": """
        zeros : {"auto", "missing", "measured"}, default "auto"
            Whether 0 means "not quantified".""",
    "normalise": """
        normalise : bool, optional
            Whether to normalise the samples by size factors. By default that is done for counts,
            and under `scale="auto"` for any genome-wide table.
        normalise_to : str or list of str, optional
            Reference genes or spike-ins. Each sample is set against the mean of these rows, on the
            scale analysed, and they are not tested.""",
    "design": """
        subject : str, optional
            The column of subjects, or "none". A subject's samples at one time in one condition are
            merged, and those at several times are repeated measures. By default, any column headed
            as a subject's, such as `participant` or `mouse_id`, or an AnnData's `sample`.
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
    """Replace each `{name}` in a function's docstring by that entry of SHARED_PARAMETERS."""
    text = inspect.cleandoc(function.__doc__ or "")
    for name, entry in SHARED_PARAMETERS.items():
        text = text.replace(f"{{{name}}}", dedent(entry).strip())
    function.__doc__ = text
    return function


def make_table_function(
    command: Callable[P, Result], name: str, doc: str
) -> Callable[P, pd.DataFrame]:
    """Make a function that takes the same arguments as `command`, and gives only its `.results`.

    That is how `detect` is made from `detection`. In its docstring, `doc`, a placeholder such as
    `{Parameters}` stands for that section of the command's.
    """

    @wraps(command, assigned=["__module__"])
    def table_function(*arguments: P.args, **keywords: P.kwargs) -> pd.DataFrame:
        # A table cannot hold its provenance, so skip that wrapper and its checksums of the inputs.
        return inspect.unwrap(command)(*arguments, **keywords).results

    doc = inspect.cleandoc(doc)
    for section in (command.__doc__ or "").split("\n\n"):
        heading = section.partition("\n")[0]
        doc = doc.replace("{" + heading + "}", section)
    signature = inspect.signature(command).replace(return_annotation=pd.DataFrame)
    table_function.__dict__.update(__signature__=signature)
    table_function.__doc__ = doc
    table_function.__name__ = table_function.__qualname__ = name
    return table_function
