"""The accepted Python means the same compiled as it does plain, and the rest is refused by line."""

# ruff: noqa: E501

import pytest

from ludometer.support.errors import InputError, RulesError
from support.programs import FIRST_LINE, Writer, checked

pytestmark = pytest.mark.medium

ACCEPTED = {
    "arithmetic": """
        self.note(a // 2, b // 2, b % 4, a % -4, -b, ~b, a << 2, b >> 1, a ** 2, 2 ** a, abs(b))
        self.note(*divmod(b * 7, c), round(a / 4), int(b / 2), math.ceil(b / 3), math.floor(a * 0.7))
        self.note(a / 2 == 1, a / 4 < 1.1, int(math.sqrt(a) * 10), math.gcd(a, c), math.prod([a, b]))
        self.note(int((a / 4) // 0.5), int((a / 4 + b) % 1 * 8), int((a / 2) ** 2), round(a / 3, 1) > 1)
    """,
    "a best so far": """
        best, lowest, where = -math.inf, float("inf"), None
        for at, own in enumerate([a, b, c]):
            if own > best:
                best, where = own, (at, own)
            lowest = min(lowest, own / 2)
        self.roll(2)
        self.note(best, where[0], int(lowest * 2))
    """,
    "lists": """
        xs = [a] * 2 + [b]
        xs.insert(1, c); xs.extend(range(c)); xs += [9]; xs.remove(a); xs.reverse()
        first, *rest, last = xs
        xs[-1] = xs.pop() + xs.pop(0); del xs[0]; xs.sort(reverse=True)
        self.roll(2)
        self.note(first, last, len(rest), sum(xs), [a, b, c].index(c), max(rest), not xs)
    """,
    "one list by two names": """
        xs = [a]
        ys = xs if b > 0 else [c]
        ys.append(b)
        grid = [[0] * 2 for _ in range(2)]
        row = grid[a % 2]
        row[1] = c
        self.note(len(xs), grid[0][1], grid[1][1])
        self.roll(2)
        row[0] = 5; ys.append(1)
        self.note(sum(map(sum, grid)), len(xs))
    """,
    "sets and dicts": """
        seen = {a, c} | set(range(b))
        seen.add(4); seen.discard(1)
        counts = {}
        for die in (a, b, c, a):
            counts[die] = counts.get(die, 0) + 1
        self.roll(2)
        self.note(len(seen), {2, 4} <= seen, len(seen - {a}), sum(seen & {1, 2, 3}), max(counts, key=counts.get))
        self.note(*Counter([a, c, a]).most_common(1)[0], sorted(counts.values()) == [1, 1, 2])
        self.note(sum({k: v * 2 for k, v in counts.items()}.values()), b in counts, counts.pop(9, 0))
    """,
    "constants": """
        good = self.choose(0, "good", PRICE)
        row, card = ROWS[a % 2], CARDS[c - 2]
        self.note(PRICE[good], PRICE.get(good[:3], 1), len(good.upper()), good in ("oats", "tea"))
        self.note(int(row["gain"] * 2), "x" in row["tags"], card.count, card.suit is Suit.SPADES)
        self.note(min(CARDS, key=lambda own: abs(own.cost - a)).cost, Rank(c % 3 + 1) > Rank.LOW)
        self.note(Rank(c % 3 + 1) + a, Rank(c % 3 + 1) == a, Step(a, b).dy, Step(a, b) == (1, 1))
        self.note(sum(PRICE[own] for own in sorted(PRICE) if own < good), f"{good}{a}" == "tea1")
    """,
    "boards": """
        self.board[a % 2, c - 2] = a % 2
        self.board[1][0] = None if b < 0 else 1
        self.where = (1, 2) if a > 3 else None
        self.note(any(all(self.board[at] == 0 for at in line) for line in LINES))
        self.note(sum(own is None for row in self.board for own in row), self.board[0].count(None))
        self.board[0] = self.board[1][::-1]
        self.coins[:] = [self.coins[1], self.coins[0]]
        self.note(self.board[0] == [None] * 3, 1 in self.board[1], self.where == (1, 2), self.coins.index(3))
    """,
    "piles": """
        for player in self.players:
            for _ in range(2):
                self.draw(self.deck, to=self.hand[player])
        row = self.rows[a % 2] if b else self.hand[1]
        for card in self.hand[0]:
            if self.choose(0, "lay", [True, False], secret=a > 3):
                self.hand[0].move(card, to=row)
        self.show(1, "left", self.hand[0])
        self.note(len(row), self.draw(self.deck).cost, sum(map(len, self.hand)), self.hand[1][0].cost)
        self.hand[1].move_all(self.deck); row.add(CARDS[0], 2); row.remove(CARDS[0]); self.hand[0].clear()
    """,
    "options": """
        moves = ["pass"] + [(x, y) for x in range(2) for y in range(3) if x + y < a]
        move = self.choose(1, "move", moves)
        if move != "pass":
            x, y = move
            self.board[move] = x
        pair = self.choose(0, f"pair {a % 2}", itertools.combinations([1, c, 5], 2))
        self.note(sum(pair), self.choose(0, "bid", range(self.coins[a % 2] + 1)))
        self.note(self.choose(1, "maybe", [None, a]) or 0, len(self.choose(0, "some", [[a], [], [1, c]])))
    """,
    "calls": """
        def add(more):
            nonlocal a
            a += more
        add(self.bonus())
        getattr(self, "gain_" + self.choose(0, "gain", ["oats", "figs"]))(0)
        {1: self.gain_oats}.get(c, self.gain_figs)(1)
        print("debugging", a)
        assert a > 0
        self.note(a, self.richest, sum(filter(None, map(twice, [a, b]))), isinstance(b or "no", str))
    """,
    "loops": """
        for player in itertools.cycle(self.players):
            if self.roll(3) == 1:
                break
        for x, y in itertools.product(range(c), repeat=2):
            self.note(x - y)
        else:
            self.note(player)
        for turn, player in enumerate(itertools.islice(itertools.cycle(self.players), a)):
            self.note(turn, player, self.roll(2), max(itertools.accumulate([b, c])))
        for low, high in itertools.pairwise(sorted([a, b, c])):
            self.note(high - low, sum(reversed(range(a))), len(list(itertools.permutations([a, b, c], 2))))
        match a:
            case 1 | 2 if b > 0:
                self.note(1)
            case 3:
                self.note(self.roll("xyz") == "y")
            case other:
                self.note(other)
    """,
    "dice to keep": """
        for _ in range(3):
            self.rows[0].add(CARDS[self.roll(3) - 1])
        self.note(len([kept for size in range(6) for kept in itertools.combinations(self.rows[0], size)]))
        self.note(len([1, *((2, 3) if b else ())]), SIZES[tuple(card.cost for card in self.rows[0])])
    """,
    "a search": """
        todo, seen = [(0, 0)], set()
        while todo:
            x, y = here = todo.pop()
            if here not in seen and 0 <= x < c and 0 <= y < a:
                seen.add(here)
                todo += [(x + dx, y + dy) for dx, dy in (Step(0, 1), Step(1, 0))]
        self.note(len(seen))
    """,
    "a list that changes while it is read": """
        xs = [a, b, c, 1, 2]
        for at, own in enumerate(xs):
            self.note(at, own, self.roll(2))
            if own > 2:
                xs.pop()
        ys = [a, b, c]
        for one, other in zip(ys, range(5)):
            self.note(one, other)
            if one > 3:
                ys.pop()
        for one, other in itertools.combinations(self.coins, 2):
            self.coins[1] = a
        zs = [a, b, c]
        for one, other in itertools.product(zs, repeat=2):
            zs[1] = (zs[1] + 1) % 5
            self.note(one, other)
        for one, other in itertools.pairwise(zs):
            zs[1] = 0
            self.note(one, other)
        for own in itertools.islice(itertools.cycle(zs), 8):
            zs[0] = 9
            self.note(own)
    """,
    "deques and defaultdicts": """
        queue = deque([a, b])
        queue.appendleft(c); queue.rotate(b)
        totals, groups = defaultdict(int), defaultdict(list)
        for own in queue:
            totals[own % 3] += own
            groups[own % 2].append(own)
        self.roll(2)
        self.note(queue.popleft(), totals[7], len(totals), len(groups[1]), totals.get(9, 4))
    """,
    "operators of counters, dicts and sets": """
        have, cost = Counter([a, c, 2]), Counter([c, 1])
        same = have
        self.note(cost <= have, (have - cost).total(), len(have & cost), len({a, 1} ^ {c}))
        have += cost; have.subtract([1]); self.note(same[c], have == Counter([a, c, c, 2]))
        prices = PRICE | {"tea": a}
        self.note(prices["tea"])
    """,
    "stars and iterators": """
        grid = [[a, b], [c, 1], [0, a]]
        self.note(sum(x * y + z for x, y, z in zip(*grid)), sum(itertools.chain(*grid)), max(*grid[0]))
        self.note(sum(itertools.chain.from_iterable(grid)), next(iter(CARDS)).cost, next(reversed(CARDS)).cost)
        for player, own in zip(itertools.cycle(self.players), [a, b, c]):
            self.note(player, own)
        for own, die in zip([a, b], (self.roll(2) for _ in range(5))):
            self.note(own, die)
        self.note(len(list(itertools.permutations([a, b, c]))), sum(self.coins + [a]))
    """,
    "patterns": """
        match self.choose(0, "move", ["pass", 3, ("take", a), ("put", a, c), CARDS[1]]):
            case ("take", count):
                self.note(count)
            case ["put", x, (1 | 2) as y]:
                self.note(x, y)
            case Card(_, cost, suit=Suit.SPADES):
                self.note(cost)
            case int(count):
                self.note(-count)
            case _:
                self.note(77)
    """,
    "rounding to digits": """
        for more in range(20):
            self.note(int(round((a * 20 + more) / 20, 1) * 100), int(round(b * more / 200, 2) * 1000))
        self.note(round(a * 5, -1))
    """,
    "functions that are not plain methods": """
        self.note(doubled(a), cached(b), SPELLS[a % 2].effect(c), SPELLS[b % 2].half(a))
        setattr(self, "mark", self.mark // 2)
    """,
    "views of a dict": """
        held = dict(x=a, y=b)
        for name, own in held.items():
            held["y"] = 7
            self.note(own)
        self.note({a: 1, 2: 2}.keys() == {a, 2}, len({a: 1}.keys() & {2, 3}), 7 in held.values())
    """,
    "a list is not a tuple": """
        self.note([a % 2, 0] in LINES[0], (a % 2, 0) in LINES[0], [(0, 0), (a, 1)] in LINES)
        self.note(isinstance(range(a), range), sum(itertools.islice([a, b, c], 1, 3)))
    """,
    "lists that change unseen, under two names": """
        xs, totals = [a], defaultdict(int)
        ys, others = (xs, totals) if c > 2 else ([1], defaultdict(int))
        self.draw(self.deck, self.hand[0])
        list(map(ys.append, [others[b]]))
        self.note(len(xs), len(totals))
    """,
    "a dict of slots": """
        good = self.choose(0, "good", self.stock)
        self.stock[good] += a
        self.note(sum(self.stock.values()), self.stock["tea"], dict(self.stock)[good], len(self.stock))
        self.note(max(self.stock, key=self.stock.get) == good, good in self.stock, self.stock.get("x", 1))
    """,
}


@pytest.mark.parametrize("name", ACCEPTED)
def test_accepted_python(name, tmp_path):
    checked(ACCEPTED[name], tmp_path)


@pytest.mark.parametrize(
    "seed", [*range(8), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(8, 300))]
)
def test_random_programs_agree(seed, tmp_path):
    checked(Writer(seed).program(), tmp_path)


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("a = random.randint(1, 6)", "self.roll"),
        ("random.shuffle([a, b])", "needs no shuffle"),
        ("self.round = 1", r"self.round = slot\("),
        ("a = self.round", "not set in __init__"),
        ("a = coins", r"Did you mean self.coins"),
        ("CARDS.append(a)", "changes a constant"),
        ("PRICE['tea'] += 1", "changes a constant"),
        ("CARDS[0].cost = 2", "never change"),
        ("self.deck = []", "a pile is not assigned"),
        ("self.hand[0].append(CARDS[0])", "It has add, clear, count, move"),
        ("self.play()", "may not call itself"),
        ("self.choose(0, [1, 2])", "missing a required argument: 'options'"),
        ("self.choose(0, 'far', range(self.mark * 5))", "among="),
        ("for i in range(a): c = (*c, 1) if i else ()", "Append to a list"),
        ("twice(1, 2, 3)", "too many arguments"),
        ("with open('cards.csv'): pass", "Open files in __init__"),
        ("self.hand[0].add(self.draw(self.deck))", "all players see this draw"),
        ("print(self.roll(6))", "on a line of its own"),
        ("self.note(b is False)", "1 and 0 are not told"),
        ("pile(CARDS).add(CARDS[0])", "not the game's own"),
        ("STRAY.add(1)", "not the game's own"),
        ("a = next(ORDER)", "used up as it is read"),
        ("heapq.heappush(LINES[0], (a, 1))", "heappush is not compiled"),
        ("defaultdict(dict)", "setdefault"),
        ("self.stock = {}", "Assign its keys"),
        ("a = getattr()", "could not be compiled"),
        ("xs = [a]; xs.append(xs); self.roll(2); self.note(len(xs))", "could not be compiled"),
        ("self.deck.pop()", "It has add, clear, count, move"),
        ("a = ', '.join(str(own) for own in [a, b])", "join can be given only"),
        ("twins = zip(CARDS, CARDS); a = list(twins), list(twins)", "read only once"),
        (
            "n = self.mark; xs = [[[a] * n] * n] * n; self.roll(2); self.note(len(xs))",
            "xs is read again after this line",
        ),
    ],
)
def test_other_python_is_refused_with_its_line_and_what_to_write(line, advice, tmp_path):
    with pytest.raises(InputError, match=advice) as refusal:
        checked(line, tmp_path)
    assert f"trial0.py, line {FIRST_LINE}:" in str(refusal.value)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("self.coins[0] = a * 4", r"coins\[0\] holds 0 to 19, and not 2[04]"),
        ("self.board[a, 0] = 0", "out of range"),
        ("self.note([a, b][c])", "IndexError"),
        ("self.hand[0].remove(CARDS[c % 3])", r"hand\[0\] has no \w+ to give"),
        ("self.draw(self.hand[1])", r"hand\[1\] is empty"),
        ("self.choose(0, 'none', range(b))", "has no options"),
        ("self.choose(a, 'who', [1])", "there is no player"),
        ("self.choose(0, 'far', [a], among=[1, 2])", "not in among="),
        ("self.note(a // b)", "ZeroDivisionError"),
        ("self.note(CARDS[c % 3].price)", "no attribute 'price'"),
        ("self.note(self.where + 1)", "TypeError"),
        ("while a > 2: self.note(1)", "never reaches a choice"),
        ("self.note(len([i for i in itertools.count(a)]))", "without end"),
        ("self.note(math.prod([a + 1] * 60) % 5)", r"past 2\*\*50"),
        ("return [a, 0]", "outcome_bounds"),
        ("return [1]", "a list of 2"),
    ],
)
def test_a_bug_is_told_by_its_line_and_the_moves_that_reach_it(line, words, tmp_path):
    with pytest.raises(RulesError, match=words) as bug:
        checked(line, tmp_path)
    assert f"trial0.py, line {FIRST_LINE}:" in str(bug.value)
    assert "after the moves: rolls" in str(bug.value)
