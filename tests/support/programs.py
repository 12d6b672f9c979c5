"""Small rules from a few lines of `play`, and random programs in the accepted Python."""

import random
import textwrap

from ludometer.rules.checks import check
from ludometer.rules.game import RulesGame
from ludometer.support.user_code import load_member

TEMPLATE = """\
import functools, heapq, itertools, math, random
from collections import Counter, defaultdict, deque, namedtuple
from dataclasses import dataclass
from enum import Enum, IntEnum
from ludometer.rules import Rules, pile, slot

Suit, Rank = Enum("Suit", "HEARTS SPADES"), IntEnum("Rank", "LOW MID HIGH")
Step = namedtuple("Step", "dx dy")

@dataclass(frozen=True)
class Card:
    name: str
    cost: int
    suit: Suit = Suit.HEARTS
    count: int = 2

    def worth(self, coins):
        return self.cost * 2 if coins > self.cost else 0

CARDS = [Card("Hut", 1), Card("Farm", 3, Suit.SPADES), Card("Manor", 5)]
ROWS = [{{"name": "a", "gain": 1, "tags": ["x"]}}, {{"name": "b", "gain": 2.5, "tags": []}}]
PRICE = {{"oats": 2, "figs": 7, "tea": 3}}
SIZES = {{costs: sum(costs) for costs in itertools.product((1, 3, 5), repeat=3)}}
LINES = [[(0, 0), (0, 1), (0, 2)], [(0, 0), (1, 1)]]

def twice(number, more=0):
    return 2 * number + more

def evens(numbers):
    for number in numbers:
        if number % 2 == 0:
            yield number

def doubling(function):
    @functools.wraps(function)
    def wrapper(*arguments):
        return 2 * function(*arguments)
    return wrapper

doubled, cached = doubling(twice), functools.cache(twice)

@dataclass(frozen=True)
class Spell:
    effect: object = twice

    @staticmethod
    def half(number, by=2):
        return number // by

SPELLS, STRAY, ORDER = [Spell(), Spell(lambda number: -number)], pile([1]), itertools.cycle([0, 1])

class Base(Rules):
    def bonus(self):
        return 1

class Trial(Base):
    def __init__(self):
        super().__init__(players=2)
        self.mark = slot(range(9973))
        self.coins = slot(range(20), per_player=True, start=[3, 5])
        self.board = slot([None, 0, 1], shape=(2, 3))
        self.where = slot([None, (0, 0), (1, 2)])
        self.deck = pile({{card: 3 for card in CARDS}}, seen_by="nobody")
        self.hand = pile(CARDS, per_player=True, seen_by="owner")
        self.rows = [pile(CARDS), pile(CARDS)]
        self.stock = {{good: slot(range(9)) for good in PRICE}}

    def note(self, *numbers):
        for number in numbers:
            self.mark = (self.mark * 31 + number) % 9973

    def bonus(self):
        return super().bonus() + 1

    def gain_oats(self, player):
        self.coins[player] += 1

    def gain_figs(self, player):
        self.coins[player] = self.roll(4)

    @property
    def richest(self):
        return max(self.coins)

    def play(self):
        a, b, c = self.roll(6), self.roll(6) - 3, self.roll(4)
{body}
        return [self.mark % 2, 0.5]
"""
FIRST_LINE = TEMPLATE.count("\n", 0, TEMPLATE.index("{body}")) + 1


def rules_of(body, folder):
    """`self.note` folds numbers into a slot, so that both ways of playing must agree on them."""
    file = folder / f"trial{len([*folder.iterdir()])}.py"
    file.write_text(TEMPLATE.format(body=textwrap.indent(textwrap.dedent(body).strip(), " " * 8)))
    return load_member(f"{file}:Trial", "path", "")()


def checked(body, folder):
    check(game := RulesGame(rules_of(body, folder)))
    return game


class Writer:
    """Writes programs that always end and have no bugs, with pauses in awkward places."""

    NUMBERS, LISTS = "abc", ("xs", "ys")

    def __init__(self, seed):
        self.rng = random.Random(seed)

    def fill(self, forms, depth):
        parts = {"N": self.number, "L": self.items, "T": self.test}
        names = {"V": self.NUMBERS, "W": self.LISTS}
        form, text = self.rng.choice(forms).split("$"), ""
        for piece in form[1:]:
            made = (
                parts[piece[0]](depth - 1)
                if piece[0] in parts
                else self.rng.choice(names[piece[0]])
            )
            text += made + piece[1:]
        return form[0] + text

    def number(self, depth):
        if depth <= 0:
            return self.fill(["$V", "$V", "-2", "0", "3", "self.coins[$V % 2]", "len($W)"], 0)
        return self.fill(
            [
                *(f"($N {op} $N)" for op in "+-*&|^"),
                *("($N // (abs($N) + 1))", "($N % -3)", "($N % 5)", "($N // -2)", "($N >> 1)"),
                *("min($N, $N)", "max($L, default=$N)", "sum($L)", "$L.count($N)", "int($N / 3)"),
                *("($N if $T else $N)", "int($T)", "twice($N, more=$N)", "round($N / 2)"),
                *("self.roll(3)", "self.roll([0, 0, 5])", "($N or $N)", "($N and $N)"),
                *("self.choose($N % 2, 'pick', [1, 4, $N % 3])", "CARDS[$N % 3].cost"),
                *("CARDS[$N % 3].worth($N)", "len(set($L))", "([*$L, 1])[-1]"),
                *("next((i for i in $L if i > $N), 7)", "Counter($L)[$N]"),
            ],
            depth,
        )

    def items(self, depth):
        if depth <= 0:
            return self.fill(["$W[:4]", "[$V, 2]", "list(self.coins)", "list(range($V % 4))"], 0)
        return self.fill(
            [
                *("[$N, $N]", "sorted($L)", "($L + $L)[:5]", "$L[::-1]", "$L[1:-1]"),
                *("[i + $N for i in $L if $T]", "list(evens($L))", "($L if $T else $L)"),
                *("[i * j % 7 for i, j in zip($L, $L)]", "[i - j for i, j in enumerate($L)]"),
                "sorted($L, key=lambda i: i % 3, reverse=True)",
            ],
            depth,
        )

    def test(self, depth):
        plain = ["$N < $N", "$N == $N", "$N != $N", "0 <= $V < 4", "$V >= 2", "$N in $L"]
        nested = [
            "not $T",
            "($T and $T)",
            "($T or $T)",
            "$L == $L",
            "$L < $L",
            "($N, $N) <= ($N, $N)",
        ]
        return "(" + self.fill(plain + (nested if depth > 0 else []), depth) + ")"

    def block(self, depth, in_loop=False):
        return [
            line for _ in range(self.rng.randint(1, 3)) for line in self.statement(depth, in_loop)
        ]

    def statement(self, depth, in_loop):
        def nested(head, loops):
            return [self.fill([head], 2), *(f"    {line}" for line in self.block(depth - 1, loops))]

        kind = self.rng.randrange(7 if depth else 3)
        if kind == 3:
            return nested("if $T:", in_loop) + nested("else:", in_loop)
        if kind == 4:
            return nested("for $V in $L:", True)
        if kind == 5:
            count = f"n{depth}"
            return [f"{count} = 0", *nested(f"while ({count} := {count} + 1) < 3 and $T:", True)]
        if kind == 6:
            jumps = ["break", "continue"] if in_loop else ["return [$T, 0.25]"]
            return [self.fill(["if $T: " + self.rng.choice(jumps)], 2)]
        forms = ["$V = $N % 11 - 4", "a, b = b, a", "$W = [i % 9 for i in $L][:4]", "self.note($N)"]
        forms += ["$W.append($N % 5)", "self.coins[$N % 2] = $N % 20"]
        forms += ["xs, ys = list(ys), list(xs)", "self.show($N % 2, 'sum', $N % 4)"]
        return [self.fill(forms, 3)]

    def program(self):
        body = ["xs, ys = [a, b], []", *self.block(2), *self.block(2)]
        return "\n".join([*body, "for i in [a, b, c, *xs, *ys]: self.note(i)"])
