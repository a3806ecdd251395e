"""A user's network, as a table of `source` and `target`."""

import numpy as np
import pandas as pd

from circakit.errors import InputError
from circakit.networks.simulation import Tissue
from circakit.tables.cells import check_spelling, get_column, required_text
from circakit.tables.roles import EDGE_HEADERS


def tissue_from_edge_list(edge_list: pd.DataFrame) -> tuple[list[str], Tissue]:
    """Give the cells' names, in the order in which they first appear, and their tissue.

    A cell always answers its own mRNA, so an edge from a cell to itself only declares the cell.
    """
    sources, targets = [required_text(get_column(edge_list, header)) for header in EDGE_HEADERS]
    indices, names = pd.factorize(np.column_stack([sources, targets]).ravel())
    check_spelling(names.tolist())
    if not len(names):
        raise InputError("the edge list is empty. Give it a row for each source and its target.")
    if "time_h" in names:
        raise InputError("a cell is named time_h, as the output's column of times is. Rename it.")
    edges = np.unique(indices.reshape(-1, 2), axis=0)
    return names.tolist(), Tissue(len(names), edges[edges[:, 0] != edges[:, 1]])
