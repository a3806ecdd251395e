"""What the caller says of a table, in place of the reader's own decisions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from circakit.errors import check_choice, wrong_type
from circakit.tables.cells import normalise_header
from circakit.tables.roles import Role, header_role

LAYOUTS = ("columns", "rows", "long")
POOLED = "none"


@dataclass(frozen=True)
class ReadOptions:
    """The first six are the user's. The rest are a command's."""

    layout: str | None = None
    id: str | None = None
    value: str | None = None
    sep: str | None = None
    worksheet: str | None = None
    by: str | None = None
    # Columns that other options name, and that therefore describe the samples.
    covariates: Sequence[str] = ()
    # Whether every sample needs a time, and so can be known by it.
    timed: bool = True
    # Whether these headers are features beyond doubt, as the clock's genes are.
    are_features: Callable[[Sequence[str]], bool] = lambda _: False
    # Whether this is a recording: its frames are usually in rows, and may have no header.
    frames: bool = False
    # Whether a row may stop short, as where traces end at different times.
    ragged: bool = False

    def __post_init__(self) -> None:
        for name in ("id", "value", "sep", "worksheet", "by"):
            if not isinstance(given := getattr(self, name), str | None):
                raise wrong_type(name, given, "text")
        if self.layout is not None:
            check_choice("layout", self.layout, LAYOUTS)

    def role(self, label: str) -> Role:
        """What an option says of this column, or else its header."""
        if self.id or self.value or self.by or self.covariates:
            named = {self.by: Role.GROUP} | dict.fromkeys(self.covariates, Role.COVARIATE)
            for name, given in ({self.id: Role.FEATURE, self.value: Role.VALUE} | named).items():
                if name and normalise_header(name) == normalise_header(label):
                    kept = given is Role.GROUP and header_role(label) is Role.FEATURE
                    return Role.FEATURE if kept else given
        return header_role(label)
