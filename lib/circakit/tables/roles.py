"""What a column's header means. This is the one list of such words: add a synonym here.

`header_role` gives each header one broad role, from which a table's layout is decided. The other
functions answer narrower questions, such as which of several columns names the subjects. Only the
fixed headers of a program's own format, such as MaxQuant's, are elsewhere, in `formats/`.
"""

import re
from collections.abc import Iterable, Sequence
from enum import Enum, auto
from functools import lru_cache

from circakit.preprocess.scales import THRESHOLD_WORDS
from circakit.tables.cells import normalise_header


class Role(Enum):
    """The kind of thing that a column holds."""

    TIME = auto()
    SAMPLE = auto()  # Names or numbers the samples.
    SUBJECT = auto()
    GROUP = auto()  # Could be the conditions.
    DAY = auto()
    COVARIATE = auto()  # Describes the samples, and is never the conditions unless asked to be.
    FEATURE = auto()
    UNIT = auto()  # A well or a dish: a feature if its trace is wanted, or else a replicate.
    POSITION = auto()  # In the genome.
    ROW_NUMBER = auto()  # No header, or what R and pandas write for none.
    VALUE = auto()
    CYCLE_THRESHOLD = auto()  # Of qPCR.
    OTHER = auto()


VALUE_ROLES = (Role.VALUE, Role.CYCLE_THRESHOLD)

# In each of these lists, an earlier word is preferred where a table has several.
SUBJECT_WORDS = ("subject", "donor", "individual", "patient", "animal", "mouse", "participant")
SAMPLE_NAME_HEADERS = (
    *("sample", "sample_id", "sample_name", "sampleid", "samplename", "samples"),
    "",
)
TRACE_NAME_HEADERS = (
    *("well", "wells", "well_id", "dish", "file", "id", "trace", "cell", "sample", "name"),
    "",
)

# A sheet's batch and sex are adjusted for unasked. Its other covariates are only on request.
BATCH_WORDS = ("batch",)
SEX_WORDS = ("sex", "gender")

# The columns of a list of edges, and of a table of the cells' positions.
EDGE_HEADERS = ("source", "target")
CELL_HEADER = "cell"
COORDINATE_HEADERS = ("x", "y")

_ID = "(ids?|names?|no|number)?"
# A sheet may date other events too, such as a birth or the sequencing.
_SAMPLING = "(collection|sampling|sample|harvest|sacrifice|meas(urement)?)"
_STAMP = (
    f"{_SAMPLING}?(date(and)?time|timestamp|timeofday|clocktime|time(hhmm(ss)?|hrmin))|"
    f"{_SAMPLING}time"
)
_DATE = f"{_SAMPLING}?date"
_TIME = "(times?(point)?|zt|ct|hours?|hrs?|(zeitgeber|circadian|elapsed)time)(in)?"
# These are matched against a header in lower case, without its spaces and punctuation.
_WORDS_BY_ROLE = {
    Role.TIME: f"{_TIME}(h|hrs?|hours?|zt|ct)?|{_STAMP}|time(in)?(d|days?|mins?|minutes|sec)",
    Role.SAMPLE: f"(sample|(bio(logical)?|tech(nical)?)?rep(licate)?|frames?){_ID}",
    Role.SUBJECT: f"({'|'.join(SUBJECT_WORDS)}){_ID}",
    Role.GROUP: "condition|group|genotype(variation)?|strain|treatment|diet|tissue|dose|age|"
    "bio(logical)?(set|group)(name)?",
    Role.DAY: f"day|{_DATE}",
    Role.COVARIATE: f"({'|'.join(BATCH_WORDS)}|cage|litter|lane|plate|run){_ID}|"
    f"{'|'.join(SEX_WORDS)}|rin|bmi|"
    "(body)?weight(g|kg)?|lib(rary)?size|sizefactor|(total|mapped)?reads|(read|seq)?depth",
    Role.FEATURE: "idref|(ensembl|entrez)?(gene|transcript)?(symbol|ids?|names?)(?<=....)|"
    "(ensembl|entrez)?(gene|transcript)|ensembl|entrez|ensgene|(probe(set)?|feature|target|"
    f"detector|assay|primers?|protein|uniprot|peptide|metabolite|analyte|compound|variable){_ID}",
    Role.UNIT: f"(well|dish|cell|roi|fly|trace|channel){_ID}|ids?",
    Role.POSITION: "chr(om(osome)?)?|seqnames|start|end|stop|strand|width|"
    "(gene|eff(ective)?)?length",
    Role.ROW_NUMBER: r"(unnamed\d+|index|level0|row(no|number)?)?",
    Role.VALUE: "values?|signal|(relative)?expr(ession)?|level|intensity|counts?|abundance|"
    "measure(ment)?|reading|(bio)?lum(inescence)?|rlu|cps|foldchange|rq|y",
    Role.CYCLE_THRESHOLD: "(mean|d|delta|δ)*c[tq\u0442](mean|value)?",
}
_ANY_ROLE = re.compile(
    "|".join(f"(?P<{role.name}>{words})" for role, words in _WORDS_BY_ROLE.items())
)
# These go by their exact spelling. CT is circadian time, but Ct is a threshold; and `name` can
# name anything, not only a feature.
_ROLE_BY_SPELLING = {
    "Ct": Role.CYCLE_THRESHOLD,
    "ct": Role.CYCLE_THRESHOLD,
    "C(t)": Role.CYCLE_THRESHOLD,
    "name": Role.UNIT,
    "Name": Role.UNIT,
}
_ENDS_IN_ID = re.compile(r"[\W_][Ii][Dd]$|[a-z]I[Dd]$")


@lru_cache(maxsize=1024)
def header_role(header: str) -> Role:
    """Say what kind of thing a column with this header holds."""
    if header in _ROLE_BY_SPELLING:
        return _ROLE_BY_SPELLING[header]
    if match := _ANY_ROLE.fullmatch(_letters_and_digits(header)):
        return Role[str(match.lastgroup)]
    return Role.UNIT if _ENDS_IN_ID.search(header) else Role.OTHER


def preferred_header(headers: Iterable[object], choices: Sequence[str]) -> str:
    """Return the first of `choices` that is among the headers, or else the first of them all."""
    present = set(map(normalise_header, headers))
    return next((choice for choice in choices if choice in present), choices[0])


def _letters_and_digits(header: str) -> str:
    return re.sub(r"[\W_]+", "", header[:100]).lower()


# Times

_HOURS_PER_UNIT = {
    "h|hrs?|hours?": 1,
    "d|days?": 24,
    "m|mins?|minutes?": 1 / 60,
    "s|secs?|seconds?": 1 / 3600,
    "ms|msecs?|milliseconds?": 1 / 3_600_000,
}
_FRAME_TIME = re.compile(
    r"(elapsed|time|date|timestamp|datetime|duration|hours?|days?|minutes?|mins|seconds?)(_\D+)?"
    r"|min(_(since|after|from|post|elapsed)\D*)?|t(_[a-z]{1,7})?|h"
)


def is_frame_time_header(header: str) -> bool:
    """Say whether a column of a recording tells the time, as `Elapsed (min)` and `Date` do.

    More words count than for `Role.TIME`, because a recording has no gene called T or Min.
    """
    if header_role(header) in (Role.TIME, Role.DAY):
        return True
    is_state = _INSTRUMENT_STATE.fullmatch(header)
    return not is_state and bool(_FRAME_TIME.fullmatch(normalise_header(header)))


def is_date_header(header: str) -> bool:
    """Say whether a column is headed as the samples' dates."""
    return bool(re.fullmatch(_DATE, _letters_and_digits(header)))


def is_stamp_header(header: str) -> bool:
    """Say whether a column is headed as a date or a reading of the clock, and not as hours."""
    return bool(re.fullmatch(f"{_DATE}|{_STAMP}", _letters_and_digits(header)))


def could_be_minimum(header: str) -> bool:
    """Say whether a word for minutes could as well head the least value, as ImageJ's does."""
    return normalise_header(header) == "min"


def written_unit(header: str) -> float | None:
    """Return the hours in the last unit that is a word of the header, as in `Time (min)`."""
    # This makes the unit of `TimesH` or `elapsedDays` a word too.
    rest = re.sub(r"(?i)^(times?|elapsed)(?=[a-z]{3}|[dh]$)", "", header)
    rest = re.sub(r"(?i)(hour|hr|day|minute|min)\(s\)", r"\1", rest)  # A plural, not seconds.
    for word in reversed(normalise_header(rest).split("_")):
        for unit, hours in _HOURS_PER_UNIT.items():
            if re.fullmatch(unit, word):
                return hours
    return None


def hours_per_unit(header: str) -> float | None:
    """Return the hours in one unit of a column of times, or None if its header does not say.

    The unit may be written, or implied, as hours are by `ZT`.
    """
    letters = _letters_and_digits(header)
    if header_role(header) is Role.TIME and not re.fullmatch(f"times?(point)?|{_STAMP}", letters):
        for unit in ("d|days?", "mins?|minutes", "sec"):
            if match := re.fullmatch(f"{_TIME}(?P<unit>{unit})", letters):
                return written_unit(match["unit"])
        return 1
    return written_unit(header)


def could_be_gene_symbol(header: str) -> bool:
    """Say whether a word for time is also a gene's symbol, as Hr and ct are."""
    return normalise_header(header) in ("hr", "ct")


# Samples


def matching_headers(headers: Iterable[str], words: Sequence[str]) -> list[str]:
    """List the headers that are one of `words`, alone or as in `Mouse ID`, the likeliest first.

    A word alone comes before any longer header, and then the order of `words` decides. The order
    of the headers never does.
    """
    ranked = []
    for header in headers:
        text = str(header)
        for rank, word in enumerate(words):
            if re.fullmatch(word + _ID, _letters_and_digits(text)):
                is_longer = text.strip().lower() != word
                ranked.append((is_longer, rank, text, header))
    return [header for *_, header in sorted(ranked)]


def is_batch_or_sex_header(header: str) -> bool:
    """Say whether a covariate is a batch or a sex, and so holds groups even if it is numbered."""
    return bool(matching_headers([header], BATCH_WORDS + SEX_WORDS))


def is_study_header(header: object) -> bool:
    """Say whether a column tells from which of several studies each sample came."""
    return normalise_header(header) == "study"


def is_material_header(header: object) -> bool:
    """Say whether a column tells what the samples were taken from, such as liver or blood."""
    return bool(re.search(r"(?i)tissue|source|cell.?type|material", str(header)))


def is_replicate_header(header: str) -> bool:
    """Say whether a row or column numbers the replicates."""
    return normalise_header(header).startswith("replicate")


def are_numbered_replicates(headers: Sequence[str]) -> bool:
    """Say whether each of several columns holds one replicate's values, as `rep1` and `Ct1` do."""
    matches = [re.fullmatch(r"(?i)(rep|replicate|c[tq])[ _.]?(\d+)", header) for header in headers]
    if len(headers) < 2 or not all(matches):
        return False
    # Ct0, Ct4 and Ct8 are times.
    return all(
        m[1].lower() != "ct" or int(m[2]) == i for i, m in enumerate(filter(None, matches), 1)
    )


# Features and values

_SYMBOL = re.compile(r"(?i)(\w+[ ._])?(gene[ ._]?)?symbol|(external_)?gene[ ._]?names?")


def symbol_header(headers: Iterable[str]) -> str | None:
    """Return the first header that says its column has gene symbols, or None."""
    return next((header for header in headers if _SYMBOL.fullmatch(str(header))), None)


def is_prose_header(header: object) -> bool:
    """Say whether a column holds sentences, which make poor identifiers."""
    words = ("description", "notes", "note", "comment", "comments", "function", "annotation")
    return normalise_header(header) in words


def is_bare_name_header(header: object) -> bool:
    """Say whether a header is only `id` or `name`, and so does not tell what is named."""
    return normalise_header(header) in ("id", "name")


def is_weight_header(header: str) -> bool:
    """Say whether a column holds weights: a covariate, unless nothing else was measured."""
    return "weight" in header.lower()


# 2^-dCt and -dCt rise with the amount.
_NOT_A_THRESHOLD = re.compile(r"(?i)\^|\*\*|(^|[ _(])[-\u2212]\S|minus|neg|fold|\b(sd|sem?|rq)\b")


def is_threshold_column(header: str) -> bool:
    """Say whether a column known to hold values is headed as qPCR's. There, CT is no time."""
    is_threshold = header_role(header) is Role.CYCLE_THRESHOLD or header == "CT"
    return is_threshold and not _NOT_A_THRESHOLD.search(header)


def mentions_threshold(header: str, *, over_samples: bool = False) -> bool:
    """Say whether a header marks its values as qPCR's thresholds, alone or beside a name.

    `over_samples`, a plain CT or ct is no evidence: it is circadian time, or a control.
    """
    words = THRESHOLD_WORDS.findall(header)
    if over_samples and words and set(words) <= {"CT", "ct"}:
        return False
    return bool(words or is_threshold_column(header)) and not _NOT_A_THRESHOLD.search(header)


# Recordings

# Gen5 heads its temperature T°, which saving in another encoding can turn into any other signs.
# O2 alone is a well.
_INSTRUMENT_STATE = re.compile(
    r"t(°.*|[?\x80-\uffff]{1,4}( .*)?)|temp(erature)?\b.*|co2\b.*|o2\W.*", re.IGNORECASE
)
_TREATMENT = re.compile(r"(drug|compound|dose|conc(entration)?|sirna|line)(_.*)?")


def is_counter_header(header: str) -> bool:
    """Say whether a recording's column is headed as the count of its frames."""
    words = "frame|image|cycle|reading|(kinetic)?read|repeat|scan"
    return bool(
        re.fullmatch(f"({words})s?(id|no|nr|num(ber)?|index)?", _letters_and_digits(header))
    )


def is_bookkeeping_header(header: str) -> bool:
    """Say whether a recording's column holds frame numbers or temperatures, and so no trace."""
    role = header_role(header)
    if role in (Role.SAMPLE, Role.ROW_NUMBER) or (
        is_counter_header(header) and role is not Role.VALUE
    ):
        return True
    return bool(_INSTRUMENT_STATE.fullmatch(header))


def is_reading_header(header: str) -> bool:
    """Say whether a trace's header says only what was measured, and not in which well."""
    return header_role(header) is Role.VALUE or normalise_header(header) == "counts_sec"


def is_treatment_header(header: str) -> bool:
    """Say whether a column of a sheet of wells is part of their condition, as `drug` is."""
    return header_role(header) is Role.GROUP or bool(_TREATMENT.fullmatch(normalise_header(header)))
