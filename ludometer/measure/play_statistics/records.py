"""The play statistics, as result.json holds them. Outcomes are in the game's own units."""

from dataclasses import dataclass
from typing import Literal

from ludometer.figure import Figure

Flaw = Literal[
    "dominant_option",
    "unfair_seat",
    "uneven_deal",
    "dead_action",
    "decided_early",
    "many_draws",
    "many_capped",
]


@dataclass(frozen=True)
class Bin:
    """Values from `low` to `high`, and the share of games that had one."""

    low: float
    high: float
    share: Figure


@dataclass(frozen=True)
class Distribution:
    """A number over `games` games, nine in ten of which lay in `usual`. `mean` may be exact."""

    games: int
    mean: Figure
    usual: tuple[float, float]
    bins: list[Bin]


@dataclass(frozen=True)
class Tally:
    """A text over `games` games: the share that had each value, the commonest first."""

    games: int
    shares: dict[str, Figure]


@dataclass(frozen=True)
class Seat:
    """A player's mean result when all play their best, and when all play at random.

    Players of one `side` had the same outcome in every game. `scores` is for a game in points.
    """

    name: str
    role: str
    side: int
    best: Figure
    random: Figure
    scores: Distribution | None


@dataclass(frozen=True)
class Upset:
    """How often a player who makes the best move with this probability finishes ahead."""

    accuracy: float
    rate: Figure


@dataclass(frozen=True)
class Action:
    """`use` is the share of choices at which the best players take it, of those that allow it.

    In `judged` games it was allowed at a choice that mattered. `right` is the share of those in
    which it was, at least once, as good as any other. Where `right` is exact, these are all the
    game's positions, and it is zero if there is a `better`: an action that is never worse, and
    sometimes better. `dead` says whether it is never worth taking, if that could be told.
    It is an option of `choice`, and is played by these action `numbers`.
    """

    name: str
    offers: int
    use: Figure | None
    judged: int
    right: Figure | None
    better: str | None = None
    dead: bool | None = None
    choice: str = ""
    numbers: tuple[int, ...] = ()


@dataclass(frozen=True)
class Option:
    """One option of a choice. `action` is the name of the same thing's `Action`.

    It was on offer at `offered` of the choices watched, and `chosen` at that share of them.
    `ban_cost` is what a player loses who alone may not take it unless nothing else is legal: the
    mean over the seats that are offered it. If two bans of a choice each lose most of an
    even share, `alone` is what this one costs once nobody may take the other option.
    """

    choice: str
    option: str
    offered: int
    chosen: Figure | None
    ban_cost: Figure
    action: str
    alone: Figure | None = None


@dataclass(frozen=True)
class Deal:
    """One outcome of a chance event before the first move, and the `result` of `seat` given it.

    A `routine` event is a secret hand, or a roll or a draw like those later in the game. One
    that only begins the `first_turn` is no part of setting up.
    """

    event: str
    outcome: str
    chance: Figure
    result: Figure
    seat: str
    routine: bool
    first_turn: bool = False


@dataclass(frozen=True)
class Mistake:
    """A position, and what its mover loses by playing `wrong` in place of `right`."""

    seat: str
    position: str
    right: str
    wrong: str
    cost: Figure


@dataclass(frozen=True)
class LeadPoint:
    """How often the side that leads, once this share of a game's moves is made, goes on to win."""

    played: float
    leader_wins: Figure


@dataclass(frozen=True)
class Suspense:
    """The lead changes once a rival is `clear_lead` ahead. A comeback is from `far_behind`."""

    stages: list[LeadPoint]
    lead_changes: Figure
    comebacks: Figure
    clear_lead: float
    far_behind: float

    @property
    def halfway(self) -> Figure:
        return self.stages[len(self.stages) // 2].leader_wins


@dataclass(frozen=True)
class PlayStatistics:
    """From `games` games at the best level. One still going after `longest` moves is capped.

    `spread` is the size of a typical difference in outcome, by which others are judged large.
    `even` is the upset rate of a player who is not weaker at all.
    """

    solved: bool
    hidden: bool
    games: int
    longest: int
    spread: float
    seats: list[Seat]
    moves: Distribution
    choices: Distribution
    draws: Figure | None
    capped: Figure
    upsets: list[Upset]
    even: Figure
    actions: list[Action]
    mistakes: list[Mistake]
    suspense: Suspense | None
    stats: dict[str, Distribution | Tally]

    @property
    def numbers(self) -> dict[str, Distribution]:
        """Those of the game's own `stats` that are numbers."""
        return {name: one for name, one in self.stats.items() if isinstance(one, Distribution)}

    @property
    def texts(self) -> dict[str, Tally]:
        """Those that are text."""
        return {name: one for name, one in self.stats.items() if isinstance(one, Tally)}

    @property
    def contested(self) -> bool:
        """Whether the players compete, as opposed to playing alone or as one team."""
        return any(seat.side for seat in self.seats)

    @property
    def perfect(self) -> bool:
        """Whether the play that was watched is proven to be perfect."""
        return self.solved and all(seat.best.method != "estimated" for seat in self.seats)

    @property
    def best(self) -> str:
        """What to call the play that was watched."""
        return "perfect play" if self.perfect else "the best play found"

    @property
    def level(self) -> str:
        return f"with {self.best}"

    @property
    def seats_level(self) -> str:
        """What each seat's `best` is of."""
        return "with perfect play" if self.solved else "as estimated for perfect play"


@dataclass(frozen=True)
class Finding:
    """A likely flaw in a game: a few words, the evidence, and what might be changed.

    `names` are the actions or the events at fault, as `Action.name` and `Deal.event` have them.
    """

    kind: Flaw
    headline: str
    detail: str
    advice: str = ""
    names: tuple[str, ...] = ()


@dataclass(frozen=True)
class Check:
    """How the search for one kind of flaw ended. An unknown one has a `reason`.

    `tilt` is a sentence on what was measured, if that leans toward the flaw and was not found.
    """

    kind: Flaw
    state: Literal["found", "clear", "unknown"]
    reason: str = ""
    tilt: str = ""
