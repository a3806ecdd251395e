"""Where GEO keeps its files, and where the user keeps probe maps."""

import os
import re
from pathlib import Path

from circakit.errors import InputError, format_names
from circakit.files import PathLike

GEO_FILES_URL = "https://ftp.ncbi.nlm.nih.gov/geo"
GEO_RECORDS_URL = "https://www.ncbi.nlm.nih.gov/geo/query/acc.cgi"
MATRIX_ENDING = "_series_matrix.txt.gz"


def parse_accession(accession: str, kind: str) -> str:
    """Tidy an accession of a kind such as "GSE", and refuse any other text, as unsafe in a path."""
    tidy = accession.strip().upper()
    if not re.fullmatch(f"{kind}[1-9][0-9]{{0,8}}", tidy):
        raise InputError(
            f"{format_names([accession])} is not a GEO accession of the form {kind}9202."
        )
    return tidy


def matrix_folder(series: str) -> str:
    """Return the address of the folder that holds a series' matrices."""
    return f"{GEO_FILES_URL}/series/{_range_folder(series)}/{series}/matrix/"


def single_matrix(series: str) -> str:
    """Return the address of the matrix of a series with one platform."""
    return f"{matrix_folder(series)}{series}{MATRIX_ENDING}"


def platform_matrix(series: str, platform: str) -> str:
    """Return the address of one of the matrices of a series with several platforms."""
    return f"{matrix_folder(series)}{series}-{platform}{MATRIX_ENDING}"


def curated_annotation(platform: str) -> str:
    """Return the address of NCBI's own annotation of a platform, which only some have."""
    return f"{_platform_folder(platform)}/annot/{platform}.annot.gz"


def submitted_annotation(platform: str) -> str:
    """Return the address of a platform's record, with the table that its submitter gave."""
    return f"{GEO_RECORDS_URL}?targ=self&acc={platform}&form=text&view=data"


def platform_family(platform: str) -> str:
    """Return the address of a huge file that starts with the submitter's table."""
    return f"{_platform_folder(platform)}/soft/{platform}_family.soft.gz"


def annotations(platform: str) -> list[str]:
    """List the addresses that may name a platform's genes, the best first."""
    return [curated_annotation(platform), submitted_annotation(platform), platform_family(platform)]


def _platform_folder(platform: str) -> str:
    return f"{GEO_FILES_URL}/platforms/{_range_folder(platform)}/{platform}"


def _range_folder(accession: str) -> str:
    """Return the folder in which GEO keeps a thousand accessions, such as GSE9nnn."""
    return re.sub(r"\d{1,3}$", "nnn", accession)


def probe_maps_folder(given: PathLike | None = None) -> Path | None:
    """Return the user's folder of probe maps: the one given, or else CIRCAKIT_PROBE_MAPS."""
    folder = given or os.environ.get("CIRCAKIT_PROBE_MAPS")
    return Path(folder).expanduser() if folder else None


def probe_map(platform: str, folder: Path | None) -> Path | None:
    """Return the path of a platform's probe map, if the folder has one."""
    path = folder / f"{platform}.tsv.gz" if folder else None
    return path if path and path.is_file() else None
