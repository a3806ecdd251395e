"""Reading the catalog's public data sets.

The catalog (`remote/datasets.tsv`) names each file's layout. That layout's reader gives a table
whose columns are labelled by text, and the catalog's regular expression `samples` then takes each
sample's time, condition, tissue and subject from its label.
"""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from itertools import groupby, permutations
from typing import Any

import numpy as np
import pandas as pd
import rdata
from scipy.optimize import linear_sum_assignment

from circakit.remote.catalog import DatasetFile, files_of
from circakit.remote.download import fetch
from circakit.stats.arrays import Array
from circakit.tables.formats.series_matrix import read_header

WU_SKIN_HOURS = (12, 18, 24, 30)
BABOON_TISSUES = {
    "expr_OMF": "omental-fat",
    "expr_THR": "thyroid",
    "expr_PUT": "putamen",
    "expr_SUN": "substantia-nigra",
}
# The time on a person's wall clock that matches the baboons' lights-on.
BABOON_DAWN_H = 6.5


@dataclass(frozen=True)
class TissueStudy:
    """One tissue of a public data set, with its values as they were published.

    `samples` has a row for each column of `values`, with `sample`, `time_h`, `condition` and
    `control`. Studies of people also have `subject`, and their times are on the wall clock.
    """

    file: DatasetFile
    tissue: str
    values: pd.DataFrame
    samples: pd.DataFrame

    def controls(self) -> "TissueStudy":
        """Keep only the samples of the control condition."""
        keep = self.samples.control.to_numpy()
        return TissueStudy(self.file, self.tissue, self.values.loc[:, keep], self.samples[keep])

    def unique_sample_names(self) -> list[str]:
        """Number the samples' labels, since replicates may share one."""
        return [f"{label} #{number}" for number, label in enumerate(self.samples["sample"], 1)]


def load(dataset: str, tissue: str | None = None) -> list[TissueStudy]:
    """Read every tissue of a data set, or only the one named, with its samples in order of time."""
    studies = []
    for file_tissue, group in groupby(files_of(dataset), key=lambda file: file.tissue):
        files = list(group)
        # A file for which the catalog names no tissue may hold any of them.
        if tissue is None or file_tissue in (tissue, ""):
            table = LAYOUT_READERS[files[0].layout](files)
            studies += _split_by_tissue(files[0], table)
    return [study for study in studies if tissue is None or study.tissue == tissue]


def mouse_symbols() -> pd.Series:
    """Give gene symbols by Ensembl ID, from the annotation that basse2023 carries."""
    genes = _read_file(files_of("basse2023")[0]).dropna(subset="SYMBOL").drop_duplicates("ENSEMBL")
    return pd.Series(genes.SYMBOL.to_numpy(str), index=genes.ENSEMBL.to_numpy(str))


def wu_liver_labels() -> pd.Series:
    """Give, by symbol, 1 for Wu 2012's circadian liver genes and 0 for its non-circadian ones."""
    circadian, non_circadian = (_read_file(file).iloc[:, 1] for file in files_of("wu2012_labels"))
    return pd.Series(dict.fromkeys(circadian, 1) | dict.fromkeys(non_circadian, 0))


def scn_slices() -> dict[str, tuple[pd.DataFrame, pd.DataFrame]]:
    """Give each abel2016 slice's hourly PER2::LUC traces (frames, cells) and cell positions."""
    tables = {
        (file.tissue, file.layout): pd.read_csv(fetch(file.url, file.sha256), header=None)
        for file in files_of("abel2016")
    }
    return {name: (tables[name, "recording"], tables[name, "positions"]) for name, _ in tables}


def _split_by_tissue(file: DatasetFile, table: pd.DataFrame) -> list[TissueStudy]:
    """Make a study of each tissue's samples. A column whose label has no time is not a sample."""
    labels = pd.Series(table.columns.astype(str))
    fields = labels.str.extract(file.samples).dropna(subset="time")
    samples = pd.DataFrame(
        {
            "sample": labels[fields.index],
            "tissue": fields.get("tissue", file.tissue),
            "time_h": fields.time.astype(float),
            "condition": fields.get("condition", ""),
        }
    ).sort_values("time_h", kind="stable")
    if "subject" in fields:
        samples["subject"] = fields.subject
    samples["control"] = samples.condition == file.control

    table = table.set_axis(table.index.astype(str)).set_axis(labels, axis=1)
    studies = []
    for tissue, sheet in samples.groupby("tissue"):
        values = table.iloc[:, sheet.index].astype(float)
        studies.append(TissueStudy(file, tissue.lower(), values, sheet.drop(columns="tissue")))
    return studies


def _read_file(file: DatasetFile, r_object: str | None = None) -> Any:
    """Fetch and read a text table or an R file. `r_object` picks one of an R file's several."""
    path = fetch(file.url, file.sha256)
    if path.suffix.lower() not in (".rda", ".rdata", ".rds"):
        separator = "," if ".csv" in path.suffixes else "\t"
        return pd.read_csv(path, sep=separator, dtype={file.ids: str})
    with warnings.catch_warnings():
        # rdata warns of R classes, such as data.table, that it reads as plain frames.
        warnings.simplefilter("ignore")
        if path.suffix == ".rds":
            return rdata.read_rds(path)
        objects = rdata.read_rda(path)
    if r_object:
        return objects[r_object]
    (only_object,) = objects.values()
    return only_object


def _read_table(file: DatasetFile) -> pd.DataFrame:
    """Read a file that holds one table, and index it by the catalog's column of IDs."""
    content = _read_file(file)
    table = content if isinstance(content, pd.DataFrame) else content.to_pandas()
    return table.set_index(file.ids) if file.ids else table


def _read_side_by_side(files: list[DatasetFile]) -> pd.DataFrame:
    """Join tables whose headers are already the samples' labels."""
    return pd.concat([_read_table(file) for file in files], axis=1)


def _read_with_sheet(files: list[DatasetFile]) -> pd.DataFrame:
    """Read a table, and label its samples from the sheet in a second R file."""
    table = _read_table(files[0])
    sheet = _read_file(files[1])["metadata"]
    labels = [f"{row.cond} {row.time:g}" for row in sheet.itertuples()]
    return table[list(sheet["sample"])].set_axis(labels, axis=1)


def _read_time_teller(files: list[DatasetFile]) -> pd.DataFrame:
    """Read a data set of the R package TimeTeller: a matrix, with its groups and times."""
    content = _read_file(files[0])
    labels = [
        f"restricted {group} {time}"
        for group, time in zip(content["group"], content["time"], strict=True)
    ]
    return content["expr_mat"].to_pandas().set_axis(labels, axis=1)


def _read_geo_titles(files: list[DatasetFile]) -> pd.DataFrame:
    """Read tables headed by GEO accession, and label them by the last file, a series matrix."""
    *tables, matrix = files
    with fetch(matrix.url, matrix.sha256).open(encoding="utf-8") as lines:
        header = read_header(lines)
    titles = dict(zip(header.samples, header.first("title"), strict=True))
    return _read_side_by_side(tables).filter(like="GSM").dropna().rename(columns=titles)


def _read_ingiosi(files: list[DatasetFile]) -> pd.DataFrame:
    """Read ingiosi2019, whose samples are all from ZT5, and whose sheet says which mice slept."""
    counts, sheet = map(_read_table, files)
    states = sheet.characteristics.map(
        lambda text: "rested" if "homecage" in text else "sleep-deprived"
    )
    return counts[sheet.index].set_axis(list(sheet.index + " " + states + " ZT5"), axis=1)


def _read_pendergrast(files: list[DatasetFile]) -> pd.DataFrame:
    """Read pendergrast2023, where 6SED_E is the mouse, its treatment, and morning or evening."""
    hours = {"_M": " ZT3", "_E": " ZT15"}
    counts = _read_file(files[0], "data.raw")
    return counts.rename(columns=lambda name: name[:-2] + hours[name[-2:]])


def _read_lundell(files: list[DatasetFile]) -> pd.DataFrame:
    """Read lundell2020, where RF536.R.T5 is the man, his diet, and the hour, with T1 at 07:00."""
    table = _read_table(files[0]).filter(like=".T")
    labels = []
    for name in table.columns:
        subject, diet, hour = name.split(".")
        labels.append(f"{subject} {diet} {int(hour[1:]) + 6}")
    return table.set_axis(labels, axis=1)


def _read_wu_skin(files: list[DatasetFile]) -> pd.DataFrame:
    """Read wu2018, whose table has a block of four unlabelled columns for each man.

    A second file has five genes by man and time, each on a scale of its own. Blocks are matched to
    men, and their columns to times, by least squares on logs that are centred within a man.
    """
    table = _read_table(files[0])
    known = _read_file(files[1]).query("subjectID != 'Mean'")
    known = known.pivot_table("exp", ["subjectID", "timep"], "geneID")
    men = known.index.unique("subjectID")

    def centred_blocks(samples: pd.DataFrame) -> Array:
        logs = np.log2(samples.to_numpy(float)).reshape(len(men), len(WU_SKIN_HOURS), -1)
        return logs - logs.mean(axis=1, keepdims=True)

    orders = np.array(list(permutations(range(len(WU_SKIN_HOURS)))))
    reordered = centred_blocks(table.loc[known.columns].T)[:, orders]
    # The squared distances are (blocks, men, orders).
    distances = ((reordered[:, None] - centred_blocks(known)[:, None]) ** 2).sum(axis=(3, 4))
    labels = []
    for block, man in zip(*linear_sum_assignment(distances.min(axis=2)), strict=True):
        time_of_column = np.argsort(orders[distances[block, man].argmin()])
        labels += [f"{men[man]} {WU_SKIN_HOURS[time]}" for time in time_of_column]
    return table.set_axis(labels, axis=1)


def _read_mure(files: list[DatasetFile]) -> pd.DataFrame:
    """Read mure2018's baboon tissues, with their times moved to a person's wall clock."""
    tables = []
    for content in map(_read_file, files):
        for key in sorted(content.keys() & BABOON_TISSUES.keys()):
            labels = [f"{BABOON_TISSUES[key]} {zt + BABOON_DAWN_H:g}" for zt in content["zt"]]
            tables.append(pd.DataFrame(content[key].to_numpy(), content["gene_symbol"], labels))
    return pd.concat(tables, axis=1)


LAYOUT_READERS: dict[str, Callable[[list[DatasetFile]], pd.DataFrame]] = {
    "table": _read_side_by_side,
    "with_sheet": _read_with_sheet,
    "time_teller": _read_time_teller,
    "geo_titles": _read_geo_titles,
    "ingiosi": _read_ingiosi,
    "pendergrast": _read_pendergrast,
    "lundell": _read_lundell,
    "wu_skin": _read_wu_skin,
    "mure": _read_mure,
}
