"""The random choices that make a case. They are recorded as a tree, and any part of that tree makes
a well-typed case too, which is how a failure shrinks."""

import random
from contextlib import contextmanager
from dataclasses import dataclass, field


@dataclass
class Node:
    label: str
    picks: list = field(default_factory=list)
    children: list = field(default_factory=list)


def _key(option):
    """What is recorded. A name, unlike a position, outlives the removal of other options."""
    return getattr(option, "__name__", None) or str(option)


class Choices:
    """Draws from a seed, or replays a tree. Where the tree has no answer it takes the first option,
    so that one must be the simplest."""

    def __init__(self, source):
        self.random = None if isinstance(source, Node) else random.Random(source)
        self.tree = self._node = Node("case")
        self._guide = self.tree if self.random else source
        self._names = set()

    def _recorded(self):
        at, picks = len(self._node.picks), self._guide.picks
        return picks[at] if at < len(picks) else None

    def pick(self, *options, weights=None):
        if self.random:
            [option] = self.random.choices(options, weights)
        else:
            allowed = [o for k, o in enumerate(options) if not weights or weights[k]]
            option = next((o for o in allowed if _key(o) == self._recorded()), allowed[0])
        self._node.picks.append(_key(option))
        return option

    def weighted(self, weights):
        return self.pick(*weights, weights=list(weights.values()))

    def chance(self, probability):
        return self.pick(False, True, weights=[1 - probability, probability])

    def between(self, low, high):
        return self.pick(*range(low, high + 1))

    def seed(self):
        self._node.picks.append(self.random.getrandbits(32) if self.random else self._recorded())
        return self._node.picks[-1] if isinstance(self._node.picks[-1], int) else 0

    def name(self, stem):
        """A name that the case has not used."""
        name = None if self.random else str(self._recorded())
        number = 0
        while name is None or name in self._names or name.rstrip("0123456789") != stem:
            name, number = f"{stem}{number}", number + 1
        self._names.add(name)
        self._node.picks.append(name)
        return name

    @contextmanager
    def part(self, label):
        """What is drawn inside can be emptied, or replaced by an inner part with the same label."""
        outer, guide = self._node, self._guide
        at = len(outer.children)
        fits = not self.random and at < len(guide.children) and guide.children[at].label == label
        self._node, self._guide = Node(label), guide.children[at] if fits else Node(label)
        outer.children.append(self._node)
        try:
            yield
        finally:
            self._node, self._guide = outer, guide

    def several(self, label, least, most, make):
        """A list, from which any item can be removed."""
        with self.part("list"):
            count = self.random.randint(least, most) if self.random else len(self._guide.children)
            items = []
            for _ in range(count):
                with self.part(label):
                    items.append(make())
            return items
