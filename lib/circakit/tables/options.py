"""What the caller says about a table, in place of the reader's own decisions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from circakit.errors import InputError, check_choice, option, wrong_type
from circakit.tables.cells import same_header
from circakit.tables.evidence import CLOCK_TIME, clock_hours
from circakit.tables.roles import Role, header_role

TABLE_LAYOUTS = ("columns", "rows", "long")
# As the value of `by`, this makes all the samples one condition.
POOLED = "none"


@dataclass(frozen=True)
class ReadOptions:
    """Options for reading a table. The first eight are the user's, and a command sets the rest."""

    layout: str | None = None
    id: str | None = None
    value: str | None = None
    sep: str | None = None
    worksheet: str | None = None
    layer: str | None = None
    lights_on: str | None = None
    by: str | None = None
    # Columns that other options name, and that therefore describe the samples.
    covariates: Sequence[str] = ()
    # Whether every sample needs a time, and so can be recognised by it.
    timed: bool = True
    # Says whether these headers are features beyond doubt, as the clock's genes are.
    are_features: Callable[[Sequence[str]], bool] = lambda _: False
    # Whether this is a recording: its traces may be a bare matrix, with no header.
    frames: bool = False

    def __post_init__(self) -> None:
        for name in ("id", "value", "sep", "worksheet", "layer", "lights_on", "by"):
            if not isinstance(given := getattr(self, name), str | None):
                raise wrong_type(name, given, "text")
        if self.layout is not None:
            check_choice("layout", self.layout, TABLE_LAYOUTS)
        if self.lights_on is not None and (self.lights_on_h is None or self.lights_on_h >= 24):
            raise InputError(f"{option('lights_on')} takes a time of day, such as 07:00.")

    @property
    def lights_on_h(self) -> float | None:
        """`lights_on`, in hours since midnight."""
        match = CLOCK_TIME.fullmatch(self.lights_on or "")
        return clock_hours(match) if match and int(match[3] or 0) < 60 else None

    def names(self, header: str) -> bool:
        """Say whether `id` or `value` names this column, so that no guess may claim it."""
        return any(name and same_header(name, header) for name in (self.id, self.value))

    def role(self, header: str) -> Role:
        """Return the role that an option gives this column, or else the one its header implies."""
        usual = header_role(header)
        if not (self.id or self.value or self.by or self.covariates):
            return usual
        named = {self.id: Role.FEATURE, self.value: Role.VALUE, self.by: Role.GROUP}
        named |= dict.fromkeys(self.covariates, Role.COVARIATE)
        for name, role in named.items():
            if name and same_header(name, header):
                # `by="gene"` does not make conditions of a long table's features.
                return usual if role is Role.GROUP and usual is Role.FEATURE else role
        return usual
