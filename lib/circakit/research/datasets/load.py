"""Reading a data set into a study for each tissue."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import pandas as pd
import rdata

from circakit.remote.catalog import File, files_of
from circakit.remote.download import fetch
from circakit.tables.formats.series_matrix import read_header


@dataclass(frozen=True)
class TissueStudy:
    """`samples` has `sample`, `time_h`, `condition` and `control` for each column of `values`.

    Studies of people also have `subject`, and their times are on the wall clock.
    """

    file: File
    tissue: str
    values: pd.DataFrame
    samples: pd.DataFrame

    def controls(self) -> "TissueStudy":
        keep = self.samples.control.to_numpy()
        return TissueStudy(self.file, self.tissue, self.values.loc[:, keep], self.samples[keep])


def load(dataset: str, tissue: str | None = None) -> list[TissueStudy]:
    """Files of one tissue are joined side by side; samples come out in order of time."""
    courses = []
    for named, group in groupby(files_of(dataset), key=lambda file: file.tissue):
        files = list(group)
        if tissue is None or named in (tissue, ""):
            courses += _split(files[0], LAYOUTS[files[0].layout](files))
    return [course for course in courses if tissue in (None, course.tissue)]


def mouse_symbols() -> pd.Series:
    """Gene symbols by Ensembl ID, from the annotation that basse2023 carries."""
    genes = _read(files_of("basse2023")[0]).dropna(subset="SYMBOL").drop_duplicates("ENSEMBL")
    return pd.Series(genes.SYMBOL.to_numpy(str), index=genes.ENSEMBL.to_numpy(str))


def wu_liver_labels() -> pd.Series:
    """1 for Wu 2012's circadian genes and 0 for its non-circadian ones, by symbol."""
    circadian, other = (_read(file).iloc[:, 1] for file in files_of("wu2012_labels"))
    return pd.Series(dict.fromkeys(circadian, 1) | dict.fromkeys(other, 0))


def scn_slices() -> dict[str, tuple[pd.DataFrame, pd.DataFrame]]:
    """abel2016's hourly PER2::LUC traces (frames by cells) and its cells' positions."""
    tables = {
        (f.tissue, f.layout): pd.read_csv(fetch(f.url, f.sha256), header=None)
        for f in files_of("abel2016")
    }
    return {name: (tables[name, "recording"], tables[name, "positions"]) for name, _ in tables}


def _split(file: File, table: pd.DataFrame) -> list[TissueStudy]:
    labels = pd.Series(table.columns.astype(str))
    found = labels.str.extract(file.samples).dropna(subset="time")
    samples = pd.DataFrame(
        {
            "sample": labels[found.index],
            "tissue": found.get("tissue", file.tissue),
            "time_h": found.time.astype(float),
            "condition": found.get("condition", ""),
        }
    ).sort_values("time_h", kind="stable")
    if "subject" in found:
        samples["subject"] = found.subject
    samples["control"] = samples.condition == file.control
    table = table.set_axis(table.index.astype(str)).set_axis(labels, axis=1)
    return [
        TissueStudy(
            file, tissue.lower(), table.iloc[:, own.index].astype(float), own.drop(columns="tissue")
        )
        for tissue, own in samples.groupby("tissue")
    ]


def _read(file: File, name: str | None = None) -> Any:
    """`name` picks one of an R file's several objects."""
    path = fetch(file.url, file.sha256)
    if path.suffix.lower() not in (".rda", ".rdata", ".rds"):
        separator = "," if ".csv" in path.suffixes else "\t"
        return pd.read_csv(path, sep=separator, dtype={file.ids: str})
    with warnings.catch_warnings():
        # About R classes, such as data.table, that are read as plain frames.
        warnings.simplefilter("ignore")
        if path.suffix == ".rds":
            return rdata.read_rds(path)
        objects = rdata.read_rda(path)
    (content,) = [objects[name]] if name else objects.values()
    return content


def _indexed(file: File) -> pd.DataFrame:
    content = _read(file)
    table = content if isinstance(content, pd.DataFrame) else content.to_pandas()
    return table.set_index(file.ids) if file.ids else table


def _table(files: list[File]) -> pd.DataFrame:
    return pd.concat([_indexed(file) for file in files], axis=1)


def _with_sheet(files: list[File]) -> pd.DataFrame:
    matrix, sheet = _indexed(files[0]), _read(files[1])["metadata"]
    labels = [f"{row.cond} {row.time:g}" for row in sheet.itertuples()]
    return matrix[list(sheet["sample"])].set_axis(labels, axis=1)


def _time_teller(files: list[File]) -> pd.DataFrame:
    content = _read(files[0])
    labels = map("restricted {} {}".format, content["group"], content["time"])
    return content["expr_mat"].to_pandas().set_axis(list(labels), axis=1)


def _geo_titles(files: list[File]) -> pd.DataFrame:
    """Tables by GEO accession, and last the series matrix that has the samples' titles."""
    *tables, matrix = files
    with fetch(matrix.url, matrix.sha256).open(encoding="utf-8") as lines:
        header = read_header(lines)
    titles = dict(zip(header.samples, header.first("title"), strict=True))
    return _table(tables).filter(like="GSM").dropna().rename(columns=titles)


def _ingiosi(files: list[File]) -> pd.DataFrame:
    counts, sheet = map(_indexed, files)
    states = sheet.characteristics.map(
        lambda text: "rested" if "homecage" in text else "sleep-deprived"
    )
    return counts[sheet.index].set_axis(list(sheet.index + " " + states + " ZT5"), axis=1)


def _pendergrast(files: list[File]) -> pd.DataFrame:
    """Names such as 6SED_E are the mouse, its treatment, and morning or evening."""
    hours = {"_M": " ZT3", "_E": " ZT15"}
    return _read(files[0], "data.raw").rename(columns=lambda name: name[:-2] + hours[name[-2:]])


def _lundell(files: list[File]) -> pd.DataFrame:
    """Names such as RF536.R.T5 are the man, his regime, and the hour of a day that starts at 7."""
    table = _indexed(files[0]).filter(like=".T")
    parts = (name.split(".") for name in table.columns)
    return table.set_axis(
        [f"{man} {diet} {int(hour[1:]) + 6}" for man, diet, hour in parts], axis=1
    )


LAYOUTS: dict[str, Callable[[list[File]], pd.DataFrame]] = {
    "table": _table,
    "with_sheet": _with_sheet,
    "time_teller": _time_teller,
    "geo_titles": _geo_titles,
    "ingiosi": _ingiosi,
    "pendergrast": _pendergrast,
    "lundell": _lundell,
}
