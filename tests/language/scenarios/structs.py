"""Instances whose fields are easy to mix up once they are C structs again."""


class Pair:
    def __init__(self, x, y):
        self.x, self.y = x, y

    def swap(self):
        self.x, self.y = self.y, self.x
        return self.x - self.y

    def take(self, other):
        self.x, other.x = other.x + self.y, self.x - other.y
        return self.x * other.x

    def only_y(self):
        return self.y


class Box:
    def __init__(self, low, high, kind):
        self.low, self.high, self.kind = low, high, kind

    def turn(self):
        before = self.low.x
        gap = self.low.swap()
        self.low, self.high = self.high, self.low
        return before + gap + self.high.y


def first_above(values, limit):
    for k, value in enumerate(values):
        if value > limit:
            return Box(Pair(k, value), Pair(value, limit), value % 3)
    return None


def check_fields_that_change_places(a, m):
    p, q = Pair(a[0], a[1]), Pair(a[2], a[3])
    old = Pair(p.x, p.y)
    total = 0
    for value in a:
        total += p.swap() + p.take(q)
        if value > 4:
            continue
        p.y, q.y = q.y + value, p.y
        p.x = p.only_y() + 1
        p.y = p.x + 1
    return total, p.x, p.y, q.x, q.y, old.x, old.only_y()


def check_members_changed_in_place(a, m):
    box = Box(Pair(a[0], a[1]), Pair(a[2], a[3]), a[4])
    total = 0
    for value in a:
        kept = box.low.y
        total += box.low.take(box.high) % 7
        if value < 0:
            break
        total += box.turn() + kept
    return total, box.low.x, box.low.y, box.high.x, box.high.y, box.kind


def check_one_name_for_several_values(a, m):
    total = 0.0
    for limit in a:
        found = first_above(a, limit)
        if found is not None:
            total += found.kind + found.turn()
    found = Pair(m[0, 0], a[1])
    found = Pair(found.y, found.x)
    return total, found.x, found.y
