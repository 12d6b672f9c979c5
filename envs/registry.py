"""The built-in games by name, and what only some of them have."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import Any, Literal, cast

from ludometer.errors import unknown
from ludometer.game import Game
from ludometer.settings import Settings


@dataclass(frozen=True)
class Registration:
    """Lazy `module:attribute` strings, so that naming a game imports nothing.

    rules:    the game's class, a `Settings` with class variables `rules_version` (raise it when
              values change) and `layout_version` (when observations or action numbers do).
    engine:   `(game) -> Engine`, compiled. Without one the game is tabulated or looped.
    oracle:   `(game) -> Oracle`, in place of the generic solver.
    scripted: `(game, name) -> Policy | None`; None for a name that is not a scripted player's.
    playouts: `(game, lineup, games, rng) -> (outcomes, lengths) | None`: whole games in compiled
              code; None for a lineup that it cannot play.
    """

    rules: str
    gym_id: str | None = None
    engine: str | None = None
    oracle: str | None = None
    scripted: str | None = None
    playouts: str | None = None
    # Scripted players to name in help, and those to draw beside a learner's curve.
    examples: tuple[str, ...] = ()
    baselines: tuple[str, ...] = ()
    # Rules from outside the project are checked on first use, and carry their own `_identity`.
    foreign: bool = False

    @property
    def curve_opponent(self) -> str:
        """The player that learning curves are against, with no oracle and no `opponents=`."""
        return (*self.baselines, "random")[0]


def _ur(rules: str, gym_id: str | None = None) -> Registration:
    return Registration(
        f"ludometer.envs.ur.game:{rules}",
        gym_id,
        engine="ludometer.envs.ur.engine:UrEngine",
        oracle="ludometer.oracle.ur.oracle:UrOracle",
        scripted="ludometer.agents.ur.principles:load_filter",
        playouts="ludometer.agents.ur.playouts:play_compiled",
        examples=("hit+safe+extra",),
    )


GAMES = {
    "blackjack": Registration("ludometer.envs.blackjack:Blackjack", "Blackjack-v0"),
    "blackjack2": Registration("ludometer.envs.blackjack:Blackjack2", "Blackjack2-v0"),
    "ur": _ur("Ur", "Ur-v0"),
    "ur_blitz": _ur("UrBlitz"),
    "ur_masters": _ur("UrMasters"),
    "bang": Registration(
        "ludometer.envs.bang.game:Bang",
        "Bang-v0",
        engine="ludometer.envs.bang.engine:BangEngine",
        scripted="ludometer.agents.bang.scripted:load_scripted",
        examples=("scripted",),
        baselines=("scripted",),
    ),
    "custom": Registration("ludometer.envs.custom:CustomGame", foreign=True),
    "openspiel": Registration("ludometer.envs.openspiel:OpenSpielGame", foreign=True),
}


@dataclass(frozen=True)
class Identity:
    """What results, policies and caches record about their game."""

    name: str
    settings: dict[str, Any] = field(default_factory=dict)
    # For a user's game, a digest of its source.
    rules_version: int | str = 1
    layout_version: int = 1

    def __str__(self) -> str:
        settings = ", ".join(f"{key}={value}" for key, value in self.settings.items())
        return f"{self.name} ({settings})" if settings else self.name


def make_game(name: str, /, **settings: Any) -> Game:
    """A game by name, for example `make_game("blackjack", ranks=5)`."""
    if name not in GAMES:
        raise unknown("game", name, GAMES)
    return cast(Game, resolve_name(GAMES[name].rules)(**settings))


def as_game(game: Game | str) -> Game:
    """A game, given as itself or by name."""
    return make_game(game) if isinstance(game, str) else game


def _lookup(game: Game) -> tuple[str, Registration]:
    # By exact class: a subclass may change the rules, so it gets no compiled shortcuts.
    rules = f"{type(game).__module__}:{type(game).__qualname__}"
    built_in = ((name, entry) for name, entry in GAMES.items() if entry.rules == rules)
    return next(built_in, (type(game).__qualname__, Registration(rules, foreign=True)))


def registration(game: Game) -> Registration:
    """A game's entry. A user's own game has an empty one."""
    return _lookup(game)[1]


def extension(
    game: Game, kind: Literal["engine", "oracle", "scripted", "playouts"]
) -> Callable[..., Any] | None:
    """Import one of the game's special parts, if it has it."""
    target = getattr(registration(game), kind)
    return resolve_name(target) if target else None


def identify(game: Game) -> Identity:
    """The game's name, settings and versions."""
    if isinstance(own := getattr(game, "_identity", None), Identity):
        return own
    return Identity(
        _lookup(game)[0],
        game.model_dump(mode="json") if isinstance(game, Settings) else {},
        getattr(game, "rules_version", 1),
        getattr(game, "layout_version", 1),
    )
