"""Small games that are sound as they stand, each with settings that plant one flaw.

All can be solved, so that estimates can be held to exact figures. The thresholds and the intervals
were tuned on `TUNING`. `REPORTED` has other games, and must not be tuned on.
"""

from typing import Any, NamedTuple

from ludometer import CHANCE, OVER
from ludometer.rules import Rules, slot


def ranked(scores: list[int]) -> list[float]:
    return [(score == max(scores)) / scores.count(max(scores)) for score in scores]


class Derby(Rules):
    """Race to square 16 on a horse that is dealt. The faster gaits are less sure."""

    def __init__(self, gallop=(0, 0, 0, 8), amble=None, champion=1):
        super().__init__(players=2)
        self.gaits = {"walk": (2,), "trot": (1, 1, 4), "canter": (0, 4), "gallop": gallop}
        self.gaits |= {"amble": amble} if amble else {}
        self.starts = {"Grey": 0, "Bay": 0, "Champion": champion}
        self.square = slot(range(17), per_player=True)

    def play(self):
        for player in self.players:
            self.begin_turn(player)
            self.square[player] = self.starts[self.roll(list(self.starts))] + player
        while True:
            for player in self.players:
                steps = self.roll(self.gaits[self.choose(player, "gait", list(self.gaits))])
                self.square[player] = min(self.square[player] + steps, 16)
                if self.square[player] == 16:
                    return [seat == player for seat in self.players]


class Orchard(Rules):
    """Alone, for eight days: plant, pick, sell at the day's price, or work for a wage."""

    def __init__(self, wage=2):
        super().__init__(players=1, outcome_bounds=(0, 100))
        self.wage = wage
        self.trees, self.fruit = slot(range(1, 6)), slot(range(13))
        self.price, self.coins = slot(range(1, 4)), slot(range(101))

    def play(self):
        for _ in range(8):
            job = self.choose(0, "job", ["plant", "pick", "sell", "work"])
            if job == "plant":
                self.trees = min(self.trees + 2, 5)
            elif job == "pick":
                self.fruit = min(self.fruit + self.trees, 12)
            elif job == "sell":
                self.coins, self.fruit = min(self.coins + self.fruit * self.price, 100), 0
            else:
                self.coins = min(self.coins + self.wage, 100)
            self.price = self.roll(3)
        return [self.coins]


class Wizards(Rules):
    """Cast a spell each turn. Fell your rival, or have more life after six rounds."""

    def __init__(self, fireball=(3, (2, 4, 6)), troll=9):
        super().__init__(players=2)
        # What each costs in mana, and the damage that it may do.
        self.spells = {"jab": (-1, (0, 1, 2)), "meditate": (-3, (0,)), "bolt": (1, (0, 2, 5))}
        self.spells["fireball"] = fireball
        self.folk = {"Elf": (8, 1), "Gnome": (7, 2), "Troll": (troll, 0)}
        self.life, self.mana = slot(range(16), per_player=True), slot(range(5), per_player=True)

    def play(self):
        for player in self.players:
            self.begin_turn(player)
            life, mana = self.folk[self.roll(list(self.folk))]
            self.life[player], self.mana[player] = life + player, mana
        for _ in range(6):
            for player in self.players:
                known = [name for name in self.spells if self.spells[name][0] <= self.mana[player]]
                cost, damage = self.spells[self.choose(player, "cast", known)]
                self.mana[player] = min(self.mana[player] - cost, 4)
                harm = self.roll(damage)
                self.life[1 - player] = max(self.life[1 - player] - harm, 0)
                if not self.life[1 - player]:
                    return ranked(list(self.life))
        return ranked(list(self.life))


class Angler(Rules):
    """Alone, land 18 pounds in eight casts. The larger fish are rarer."""

    def __init__(self, weir=(0, 0, 0, 0, 9), ditch=None):
        super().__init__(players=1)
        self.waters = {"pond": (2,), "brook": (1, 3), "lake": (0, 1, 5), "weir": weir}
        self.waters |= {"ditch": ditch} if ditch else {}
        self.catch = slot(range(19))

    def play(self):
        for _ in range(8):
            pounds = self.roll(self.waters[self.choose(0, "cast", list(self.waters))])
            self.catch = min(self.catch + pounds, 18)
        return [self.catch == 18]


class Summit(Rules):
    """Three climb for three days, each with a dealt pack. The highest wins, and a tie is tossed."""

    def __init__(self, face=(0, 0, 0, 8), oxygen=0):
        super().__init__(players=3)
        self.routes = {"path": (2,), "ridge": (1, 3), "gully": (0, 1, 5), "face": face}
        self.packs = {"Rope": 0, "Axe": 0, "Oxygen": oxygen}
        self.height = slot(range(13), per_player=True)

    def play(self):
        for player in self.players:
            self.begin_turn(player)
            self.height[player] = self.packs[self.roll(list(self.packs))]
        for _ in range(3):
            for player in self.players:
                gain = self.roll(self.routes[self.choose(player, "climb", list(self.routes))])
                self.height[player] = min(self.height[player] + gain, 12)
        winner = self.roll([seat for seat in self.players if self.height[seat] == max(self.height)])
        return [seat == winner for seat in self.players]


class Fencing(Rules):
    """Both pick a stroke in secret, twice. Each stroke beats two others. A tie is tossed."""

    def __init__(self, flourish=None):
        super().__init__(players=2)
        self.strokes = ["lunge", "parry", "feint", "cut", "retreat"]
        self.strokes += ["flourish"] * (flourish is not None)
        self.touches = {
            (one, two): (i - j) % 5 in (1, 2) if max(i, j) < 5 else i != j and flourish == (i == 5)
            for i, one in enumerate(self.strokes)
            for j, two in enumerate(self.strokes)
        }
        self.hits = slot(range(3), per_player=True)

    def play(self):
        for _ in range(2):
            first = self.choose(0, "stroke", self.strokes, secret=True)
            second = self.choose(1, "stroke", self.strokes, secret=True)
            self.hits[0] += self.touches[first, second]
            self.hits[1] += self.touches[second, first]
        winner = self.roll([seat for seat in self.players if self.hits[seat] == max(self.hits)])
        return [seat == winner for seat in self.players]


class Bazaar:
    """A `Game`, whose actions are two stalls. Take the good on one, four times each.

    A good scores its worth, and two more if you have one like it. A trade gives a head start.
    A state is (the trades dealt, the goods on offer, each player's goods, the lead, the turn).
    """

    roles, num_actions, perfect_information = ("trader", "trader"), 2, True

    def __init__(self, pearl=3, banker=0):
        self.goods = [("Salt", 2), ("Wool", 2), ("Wine", 3), ("Pearl", pearl)]
        self.trades = [("Carter", 0), ("Weaver", 0), ("Banker", banker)]

    def start(self):
        return 0, (), (frozenset(), frozenset()), 0, 0

    def mover(self, state):
        dealt, stalls, _, _, turn = state
        return OVER if turn == 8 else CHANCE if dealt < 2 or len(stalls) < 2 else turn % 2

    def chances(self, state):
        left = range(3) if state[0] < 2 else [good for good in range(4) if good not in state[1]]
        return [(move, 1 / len(left)) for move in left]

    def actions(self, state):
        return 0, 1

    def step(self, state, move):
        dealt, stalls, owned, lead, turn = state
        if dealt < 2:
            return dealt + 1, stalls, owned, lead + (1 - 2 * dealt) * self.trades[move][1], turn
        if len(stalls) < 2:
            return dealt, (*stalls, move), owned, lead, turn
        good, player = stalls[move], turn % 2
        lead += (1 - 2 * player) * (self.goods[good][1] + 2 * (good in owned[player]))
        owned = tuple(own | {good} if seat == player else own for seat, own in enumerate(owned))
        return dealt, (), owned, lead, turn + 1

    def outcome(self, state):
        return ranked([state[3], 0])

    def observe(self, state, player):
        _, stalls, owned, lead, turn = state
        shown = [stalls[place : place + 1] == (good,) for place in range(2) for good in range(4)]
        held = [good in owned[seat] for seat in (player, 1 - player) for good in range(4)]
        return [player, turn % 2 == player, turn / 8, (1 - 2 * player) * lead / 8, *shown, *held]

    def describe(self, state, move):
        if state[0] < 2:
            return f"seat {state[0] + 1} is the {self.trades[move][0]}"
        if len(state[1]) < 2:
            return f"a stall gets {self.goods[move][0]}"
        return f"take {self.goods[state[1][move]][0]}"


class Case(NamedTuple):
    """A plant is named if a finding of its `kind` has its `name` in the headline."""

    game: type
    settings: dict[str, Any]
    kind: str = ""
    name: str = ""

    def __str__(self) -> str:
        return f"{self.game.__name__}, {self.name or 'sound'}"


TUNING = [
    Case(Derby, {}),
    Case(Derby, {"gallop": (0, 4, 4, 8)}, "dominant_option", "gallop"),
    Case(Derby, {"amble": (0, 1)}, "dead_action", "amble"),
    Case(Derby, {"champion": 6}, "uneven_deal", "Champion"),
    Case(Orchard, {}),
    Case(Orchard, {"wage": 7}, "dominant_option", "work"),
]
REPORTED = [
    Case(Wizards, {}),
    Case(Wizards, {"fireball": (0, (2, 4, 6))}, "dominant_option", "fireball"),
    Case(Wizards, {"troll": 14}, "uneven_deal", "Troll"),
    Case(Angler, {}),
    Case(Angler, {"weir": (0, 0, 9)}, "dominant_option", "weir"),
    Case(Angler, {"ditch": (0, 1)}, "dead_action", "ditch"),
    Case(Summit, {}),
    Case(Summit, {"face": (0, 4, 8)}, "dominant_option", "face"),
    Case(Summit, {"oxygen": 3}, "uneven_deal", "Oxygen"),
    Case(Fencing, {}),
    Case(Fencing, {"flourish": True}, "dominant_option", "flourish"),
    Case(Fencing, {"flourish": False}, "dead_action", "flourish"),
    Case(Bazaar, {}),
    Case(Bazaar, {"pearl": 8}, "dominant_option", "Pearl"),
    Case(Bazaar, {"banker": 5}, "uneven_deal", "Banker"),
]
