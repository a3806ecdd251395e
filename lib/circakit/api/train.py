"""`circakit train`."""

from circakit.api.support import arguments
from circakit.api.support.docstrings import fill_docstring
from circakit.api.support.provenance import records_provenance
from circakit.errors import prefix_errors
from circakit.tables.load import Samples, Table, file_names, load_study
from circakit.tables.options import POOLED, ReadOptions
from circakit.timing.result import Training
from circakit.timing.trained.steps import train_clock


@fill_docstring
@records_provenance
def train(
    table: Table,
    samples: Samples = None,
    *,
    subject: str | None = None,
    scale: str = "auto",
    zeros: str = "auto",
    layout: str | None = None,
    id: str | None = None,
    value: str | None = None,
    sep: str | None = None,
    worksheet: str | None = None,
    layer: str | None = None,
    lights_on: str | None = None,
) -> Training:
    """Fit a clock to timed samples, of any species and any features.

    Parameters
    ----------
    {table}
    {samples}
    subject : str, optional
        The column whose groups are left out whole, to measure the error. By default that is
        `study`, or one such as `subject` or `donor`, or the tables if there are several; or else
        each time. A `batch` is always left out whole.
    {scale}
    {zeros}
    {reading}

    Returns
    -------
    Training
        `.results` has the held-out error beside a ridge regression's, and `.predictions` each
        sample's held-out time. Pass it to `clock` as `model`, or `.save` it and pass the path.

    Examples
    --------
    >>> table, sheet = circakit.example()
    >>> trained = circakit.train(table, sheet[sheet.time_h < 24])
    >>> times = circakit.clock(table, model=trained).set_index("sample").time_h
    >>> round(times[sheet["sample"][sheet.time_h == 32]].mean())
    8

    References
    ----------
    Lei et al. (2018) Distribution-free predictive inference for regression. Journal of the
    American Statistical Association 113:1094.
    """
    reading = ReadOptions(
        layout=layout,
        id=id,
        value=value,
        sep=sep,
        worksheet=worksheet,
        layer=layer,
        lights_on=lights_on,
        by=POOLED,
        covariates=[] if subject is None else [arguments.text("subject", subject)],
    )
    study = load_study(table, samples, reading)
    with prefix_errors(file_names(table)):
        return train_clock(study, subject, scale, zeros)
