"""`circakit network`."""

from circakit.api.support import arguments
from circakit.api.support.docstrings import fill_docstring, make_table_function
from circakit.api.support.provenance import records_provenance
from circakit.errors import check_choice, prefix_errors
from circakit.networks.inference import NETWORK_METHODS, infer_network
from circakit.networks.learned import model as learned
from circakit.networks.result import Inference
from circakit.networks.traces import to_even_frames
from circakit.tables.load import Table, file_names
from circakit.tables.options import ReadOptions
from circakit.tables.traces.load import load_traces


@fill_docstring
@records_provenance
def inference(
    traces: Table,
    *,
    interval: float | None = None,
    method: str = "auto",
    fdr: float = 0.1,
    layout: str | None = None,
    id: str | None = None,
    value: str | None = None,
    sep: str | None = None,
    worksheet: str | None = None,
    layer: str | None = None,
    model: learned.PairScorer | None = None,
) -> Inference:
    """Infer a network as `network` does, and add a summary and the method that was used.

    Parameters
    ----------
    traces : DataFrame, path, AnnData or Study
        Times and a trace for each cell, in any form that `period` reads; or only the traces, with
        `interval`.
    interval : float, optional
        The minutes between frames, for a table without times, or whose times name no unit.
    method : {"auto", "afgc", "lasso-afgc", "learned"}, default "auto"
        "auto" takes "learned". With under three days of fast frames, it ranks the pairs by AFGC
        and calls none.
    fdr : float, default 0.1
        The false-discovery rate at which pairs are `called`.
    layout : {"columns", "rows", "long"}, optional
        Traces in columns, traces in rows, or a reading in each row, as for `period`.
    id, value, sep, worksheet, layer : str, optional
        As for `period`.
    model : PairScorer, optional
        A model for "learned", in place of the shipped one.

    Returns
    -------
    Inference
        `.results` is `network`'s table.

    Examples
    --------
    >>> circakit.inference(circakit.simulate("chain3", hours=120, interval=30))
    <Inference: learned: ... pairs called among 3 cells, ...>

    References
    ----------
    Pourzanjani, Herzog and Petzold (2015) On the inference of functional circadian networks using
    Granger causality. PLoS ONE 10:e0137540.
    """
    check_choice("method", method, NETWORK_METHODS)
    fdr = arguments.false_discovery_rate("fdr", fdr)
    interval = None if interval is None else arguments.positive("interval", interval, "minutes")
    options = ReadOptions(
        layout=layout, id=id, value=value, sep=sep, worksheet=worksheet, layer=layer
    )
    recording = load_traces(traces, options, interval)
    with prefix_errors(file_names(traces)):
        return infer_network(to_even_frames(recording, interval), method, fdr, model)


network = make_table_function(
    inference,
    "network",
    """Score every ordered pair of cells for a direct influence of `source` on `target`.

    {Parameters}

    Returns
    -------
    DataFrame
        A row for each ordered pair: `source`, `target`, `score`, `called`, `p_value` or
        `probability`, `q_value` and `status`.

    Examples
    --------
    >>> pairs = circakit.network(circakit.simulate("chain3", hours=150))
    >>> sorted(pairs.nlargest(2, "score")[["source", "target"]].agg(" to ".join, axis=1))
    ['m0 to m1', 'm1 to m2']

    {References}
    """,
)
