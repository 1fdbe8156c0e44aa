"""Makes a failing case small, by cutting the tree of the choices that made it."""

import itertools
from dataclasses import replace

from .choices import Choices, Node
from .compiler import FORMS
from .programs import make_case

TOGETHER = 8  # Candidates in one build.


def _descendants(node):
    for child in node.children:
        yield child
        yield from _descendants(child)


def _cuts(node):
    """Other trees in its place, with the cuts nearest to the root first."""

    def of_child(k):
        for cut in _cuts(node.children[k]):
            yield replace(node, children=[*node.children[:k], cut, *node.children[k + 1 :]])

    if node.label == "list":
        for k in range(len(node.children)):
            yield replace(node, children=node.children[:k] + node.children[k + 1 :])
    elif node.label != "case":
        yield Node(node.label)
    yield from (inner for inner in _descendants(node) if inner.label == node.label)
    if node.label in ("case", "scope", "tuning"):
        for k in range(len(node.picks)):
            yield replace(node, picks=[*node.picks[:k], None, *node.picks[k + 1 :]])
    for row in itertools.zip_longest(*map(of_child, range(len(node.children)))):
        yield from filter(None, row)


def _size(case):
    return len(case.source), len(case.launches), len(case.tuning)


def _smaller(tree, case, seed, tried):
    for cut in _cuts(tree):
        choices = Choices(cut)
        candidate = make_case(choices, seed)
        if _size(candidate) < _size(case) and str(candidate) not in tried:
            tried.add(str(candidate))
            yield choices.tree, candidate


def shrink(worker, seed, mismatch):
    """Gives a case from which no one cut leads to the same kind of mismatch, and its mismatch."""
    choices = Choices(seed)
    case, tree, tried = make_case(choices, seed), choices.tree, set()
    forms = [mismatch.form] if mismatch.launch is not None else FORMS
    candidates = _smaller(tree, case, seed, tried)
    while batch := list(itertools.islice(candidates, TOGETHER)):
        verdicts = worker.examine([candidate for _, candidate in batch], forms)
        failing = [
            (*candidate, verdict.mismatch)
            for candidate, verdict in zip(batch, verdicts, strict=True)
            if verdict.mismatch and verdict.mismatch.kind == mismatch.kind
        ]
        if failing:
            tree, case, mismatch = min(failing, key=lambda found: _size(found[1]))
            candidates = _smaller(tree, case, seed, tried)
    return case, mismatch
