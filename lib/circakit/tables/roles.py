"""What a column's header says that it holds."""

import re
from enum import Enum, auto
from functools import lru_cache


class Role(Enum):
    TIME = auto()
    SAMPLE = auto()  # Names or numbers the samples.
    SUBJECT = auto()
    GROUP = auto()  # Could be the conditions.
    DAY = auto()
    COVARIATE = auto()  # Describes the samples, and is never the conditions unless asked to be.
    FEATURE = auto()
    UNIT = auto()  # A well or a dish: a feature if its trace is wanted, or else a replicate.
    POSITION = auto()  # In the genome.
    ROW = auto()  # No header, or what R and pandas write for none.
    VALUE = auto()
    CYCLES = auto()  # A qPCR threshold.
    OTHER = auto()


_ID = "(ids?|names?|no|number)?"
_TIME = "(times?(point)?|zt|ct|hours?|hrs?|(zeitgeber|circadian|elapsed)time)(in)?"
_HOURS_IN = {"(h|hrs?|hours?|zt|ct)?": 1, "d|days?": 24, "mins?|minutes": 1 / 60, "sec": 1 / 3600}
# Matched against a header in lower case, without its spaces and punctuation.
_WORDS = {
    Role.TIME: f"{_TIME}(h|hrs?|hours?|zt|ct)?|time(in)?(d|days?|mins?|minutes|sec)",
    Role.SAMPLE: f"(sample|(bio(logical)?|tech(nical)?)?rep(licate)?|frames?){_ID}",
    Role.SUBJECT: f"(subject|donor|individual|patient|participant|animal|mouse){_ID}",
    Role.GROUP: "condition|group|genotype(variation)?|strain|treatment|diet|tissue|dose|age",
    Role.DAY: "day|date",
    Role.COVARIATE: f"(batch|cage|litter|lane|plate|run){_ID}|sex|gender|rin|bmi|"
    "(body)?weight(g|kg)?|lib(rary)?size|sizefactor|(total|mapped)?reads|(read|seq)?depth",
    Role.FEATURE: "idref|(ensembl|entrez)?(gene|transcript)?(symbol|ids?|names?)(?<=....)|"
    "(ensembl|entrez)?(gene|transcript)|ensembl|entrez|ensgene|(probe(set)?|feature|target|"
    f"detector|assay|protein|uniprot|peptide|metabolite|analyte|compound|variable){_ID}",
    Role.UNIT: f"(well|dish|cell|roi|fly|trace|channel){_ID}|ids?",
    Role.POSITION: "chr(om(osome)?)?|seqnames|start|end|stop|strand|width|(gene)?length",
    Role.ROW: r"(unnamed\d+|index|level0|row(no|number)?)?",
    Role.VALUE: "values?|signal|(relative)?expr(ession)?|level|intensity|counts?|abundance|"
    "measure(ment)?|reading|(bio)?lum(inescence)?|rlu|cps|foldchange|rq|y",
    Role.CYCLES: "(mean|d|delta|δ)*c[tq](mean|value)?",
}
_PATTERN = re.compile(
    "|".join(f"(?P<{header_role.name}>{words})" for header_role, words in _WORDS.items())
)
# Case tells these from their neighbours above: ct is a fly's gene, and `name` can name anything.
_EXACT = {"Ct": Role.CYCLES, "ct": Role.CYCLES, "name": Role.UNIT, "Name": Role.UNIT}
_ENDS_IN_ID = re.compile(r"[\W_][Ii][Dd]$|[a-z]I[Dd]$")
_IN_SECONDS = re.compile(r"time[\W_]+s\W*$", re.IGNORECASE)


@lru_cache(maxsize=1024)
def header_role(label: str) -> Role:
    if label in _EXACT:
        return _EXACT[label]
    if match := _PATTERN.fullmatch(_squashed(label)):
        return Role[str(match.lastgroup)]
    return Role.UNIT if _ENDS_IN_ID.search(label) else Role.OTHER


def hours_per_unit(label: str) -> float | None:
    """Of a column of times; None if its header names no unit."""
    if _IN_SECONDS.search(label):
        return 1 / 3600
    if re.fullmatch("times?(point)?", word := _squashed(label)):
        return None
    units = _HOURS_IN.items()
    return next(hours for words, hours in units if re.fullmatch(f"{_TIME}({words})", word))


def _squashed(label: str) -> str:
    return re.sub(r"[\W_]+", "", label[:100]).lower()
