"""From a table's rows and the names in the sets, to genes and the sets that each belongs to."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from circakit.errors import InputError, format_names, option
from circakit.rhythms.conditions import Condition
from circakit.stats.arrays import Array, row_means
from circakit.study import Study

ENSEMBL_VERSION = re.compile(r"(ens[a-z]*\d+)\.\d+")


class Membership(NamedTuple):
    """Which genes are in which sets. Rows that share a symbol, as probes do, are one gene."""

    sets: Array  # (sets,) Their names.
    genes: Array  # (genes,) Their symbols, or else their identifiers, in alphabetical order.
    gene_of_row: Array  # (rows,) An index into `genes`.
    matrix: csr_array  # (sets, genes) 1 for a member.


class StandardisedGenes(NamedTuple):
    """The genes that can be tested in one condition."""

    places: Array  # (genes,) Their indices in `Membership.genes`.
    names: Array  # (genes,)
    z_scores: Array  # (genes, samples), with NaN where a value is missing.
    sd: Array  # (genes,) What one unit of the z-scores is, on the scale analysed.
    level: Array  # (genes,) The mean, on that scale.


def match_members(study: Study, sets: Mapping[str, Sequence[str]]) -> Membership:
    """Find the sets' members among the table's identifiers and symbols, in any letter case."""
    genes, gene_of_row = np.unique(study.titles, return_inverse=True)
    genes_by_name = defaultdict(set)
    for labels in (study.ids, study.titles):
        for name, gene in zip(labels, gene_of_row.tolist(), strict=True):
            genes_by_name[_lookup_key(name)].add(gene)

    # A name recurs in many sets, and is looked up once.
    all_names = set().union(*sets.values())
    genes_of = {name: genes_by_name.get(_lookup_key(name), ()) for name in all_names}
    members: list[int] = []
    ends = [0]
    for names in sets.values():
        members += sorted({gene for name in names for gene in genes_of[name]})
        ends.append(len(members))
    if not members:
        listed = next((names for names in sets.values() if names), [])
        raise InputError(
            f"no member of any set is in the table. The sets have {format_names(listed[:3])}, and "
            f"the table has {format_names(study.titles[:3])}. For Ensembl or Entrez IDs, give the "
            f"species, as in {option('symbols', 'mouse')}."
        )
    matrix = csr_array((np.ones(len(members)), members, ends), shape=(len(sets), len(genes)))
    return Membership(np.array(list(sets), dtype=object), genes, gene_of_row, matrix)


def standardise_genes(condition: Condition, membership: Membership) -> StandardisedGenes:
    """Average each gene's testable rows, and scale it to mean 0 and standard deviation 1.

    The scale is the gene's whole spread, and not that of its residuals. That weight is blind to the
    times, so it cannot make a rhythm in a mean of genes.
    """
    testable = condition.status == "ok"
    index, gene = np.unique(membership.gene_of_row[testable], return_inverse=True)
    rows = np.arange(len(gene))
    rows_of_gene = csr_array((np.ones(len(gene)), (gene, rows)), shape=(len(index), len(gene)))
    values = condition.values[testable]
    centred = group_means(rows_of_gene, values - row_means(values))
    sd = np.nanstd(centred, axis=1)
    level = group_means(rows_of_gene, row_means(values))[:, 0]
    varies = sd > 0  # Two probes may cancel.
    index, sd = index[varies], sd[varies]
    return StandardisedGenes(
        index, membership.genes[index], centred[varies] / sd[:, None], sd, level[varies]
    )


def group_means(groups: csr_array, values: Array) -> Array:
    """Average the rows of `values` in each of the `groups` (groups, rows), ignoring NaN."""
    present = ~np.isnan(values)
    counts = groups @ present.astype(float)
    return groups @ np.where(present, values, 0) / np.where(counts > 0, counts, np.nan)


def _lookup_key(name: object) -> str:
    key = str(name).casefold()
    versioned = ENSEMBL_VERSION.fullmatch(key)
    return versioned[1] if versioned else key
