"""Average-linkage clustering of sentences on TF-IDF of character 1- to 3-grams, in time linear in their number."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import DisjointSet, fcluster, linkage
from scipy.spatial.distance import squareform

from learning.judges.similarity import FIRST_IDEOGRAPH, LETTER_WEIGHTS, stay_apart
from learning.judges.wording import Wording

ALL_PAIRS_UP_TO = 1_600  # more sentences than this are first split into blocks
BLOCK = 200
_NEIGHBOURS = 6
_LINKS_A_SENTENCE = 5
_NEVER = 1e9  # a distance that no average recovers from
_CODE_BITS = 21  # of one Unicode code point


def cluster(sentences: Sequence[Wording], least_similarity: float) -> list[list[int]]:
    """A partition of the indexes. No cluster holds two sentences that must stay apart."""
    if len(sentences) < 2:
        return [[index] for index in range(len(sentences))]
    vectors = _tf_idf([sentence.content for sentence in sentences])
    blocks = [list(range(len(sentences)))] if len(sentences) <= ALL_PAIRS_UP_TO else _blocks(sentences)
    clusters = [block for block in blocks if len(block) == 1]
    for block in (block for block in blocks if len(block) > 1):
        rows = vectors[block]
        distances = np.clip(1 - (rows @ rows.T).toarray(), 0, None)
        # Disagreement is looked for only within a cluster, which is then clustered again with those pairs barred.
        for near in _linked(distances, least_similarity):
            members = [block[index] for index in near]
            within = distances[np.ix_(near, near)].astype(float)
            for one, other in itertools.combinations(range(len(near)), 2):
                if stay_apart(sentences[members[one]], sentences[members[other]]):
                    within[one, other] = _NEVER
            parts = _linked(within, least_similarity) if within.max() == _NEVER else [list(range(len(near)))]
            clusters += [[members[index] for index in part] for part in parts]
    return clusters


def _linked(distances: np.ndarray, least_similarity: float) -> list[list[int]]:
    tree = linkage(squareform(distances, checks=False), "average")
    clusters = defaultdict(list)
    for index, label in enumerate(fcluster(tree, 1 - least_similarity, "distance")):
        clusters[label].append(index)
    return list(clusters.values())


def _tf_idf(texts: Sequence[str]) -> sparse.csr_array:
    """Rows of length 1. A gram is its code points packed into one integer, so that numpy can count them."""
    padded = [f" {text} " for text in texts]
    points = np.frombuffer("".join(padded).encode("utf-32-le"), np.uint32).astype(np.int64)
    owners = np.repeat(np.arange(len(texts)), [len(text) for text in padded])
    tables, weights = [], []
    for size, letter_weight in enumerate(LETTER_WEIGHTS, 1):
        windows = np.lib.stride_tricks.sliding_window_view(points, size)
        rows = owners[: len(windows)]
        kept = (rows == owners[size - 1 :]) & (windows != ord(" ")).any(axis=1)
        shifts = _CODE_BITS * np.arange(size)
        grams, columns = np.unique((windows[kept] << shifts).sum(axis=1), return_inverse=True)
        highest = ((grams[:, None] >> shifts) % 2**_CODE_BITS).max(axis=1)
        tables.append(sparse.csr_array((np.ones(len(columns)), (rows[kept], columns)), (len(texts), len(grams))))
        weights.append(np.where(highest >= FIRST_IDEOGRAPH, 1.0, letter_weight))
    table = sparse.hstack(tables, format="csr")
    rarity = 1 + np.log((1 + len(texts)) / (1 + np.bincount(table.indices, minlength=table.shape[1])))
    table.data = (1 + np.log(table.data)) * (rarity * np.concatenate(weights))[table.indices]
    table.data /= np.repeat(np.sqrt(table.power(2).sum(axis=1)), np.diff(table.indptr))
    return table


def _blocks(sentences: Sequence[Wording]) -> list[list[int]]:
    """Join likely neighbours, the likeliest first, for as long as a block stays small."""
    joined = DisjointSet(range(len(sentences)))
    for one, other in _likely_pairs(sentences):
        if joined.subset_size(one) + joined.subset_size(other) <= BLOCK:
            joined.merge(one, other)
    return [sorted(block) for block in joined.subsets()]


def _likely_pairs(sentences: Sequence[Wording]) -> Iterable[tuple[int, int]]:
    """Pairs by the share of their terms in common. Under a common term only alphabetical neighbours are paired."""
    holders = defaultdict(list)
    for index in sorted(range(len(sentences)), key=lambda index: sentences[index].content):
        for term in sorted(sentences[index].terms):
            holders[term].append(index)
    listed = np.fromiter(itertools.chain.from_iterable(holders.values()), np.int32)
    terms = np.repeat(np.arange(len(holders)), [len(indexes) for indexes in holders.values()])
    shared = sparse.csr_array((len(sentences), len(sentences)))
    for step in range(1, _NEIGHBOURS + 1):
        same = terms[step:] == terms[:-step]
        shared += sparse.csr_array((np.ones(same.sum()), (listed[:-step][same], listed[step:][same])), shared.shape)
    pairs = shared.tocoo()
    sizes = np.array([len(sentence.terms) for sentence in sentences])
    order = np.argsort(-pairs.data / (sizes[pairs.row] + sizes[pairs.col]), kind="stable")
    best = order[: _LINKS_A_SENTENCE * len(sentences)]
    return zip(pairs.row[best].tolist(), pairs.col[best].tolist(), strict=True)
