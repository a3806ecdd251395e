"""The result of `detect`."""

from circakit.rhythms.result import RhythmResult


class Detection(RhythmResult):
    """The rhythms found in each condition of a study, as `circakit.detection` gives them."""

    @property
    def headline(self) -> str:
        tallies = []
        for condition, rhythmic in zip(self.conditions, self.rhythmic, strict=True):
            tally = f"{rhythmic.sum():,} of {(condition.status == 'ok').sum():,}"
            tallies.append(f"{tally} in {condition.name}" if len(self.conditions) > 1 else tally)
        return f"Rhythmic at q < {self.fdr:g}, of the features tested: {'; '.join(tallies)}."

    @property
    def details(self) -> list[str]:
        if len(self.conditions) == 1:
            return super().details
        caution = "Comparing these lists overstates change: circakit compare tests it."
        return [caution, *super().details]
