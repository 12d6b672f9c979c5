"""The built-in games by name, and what only some of them have."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pkgutil import resolve_name
from typing import Any, cast

from ludometer.envs.validation.transcript import transcript
from ludometer.game import Game
from ludometer.storage.migrations import upgrade_game
from ludometer.support.errors import unknown
from ludometer.support.fingerprint.digest import fingerprint
from ludometer.support.settings import Settings

# All that is ever asked of a game.
_MEMBERS = (
    *(name for name in vars(Game) if not name.startswith("_")),
    *("render", "describe", "stats", "max_moves", "outcome_bounds", "turn_of", "draw"),
    *("observation_bounds", "rules_version", "layout_version"),
)


@dataclass(frozen=True)
class Registration:
    """Lazy `module:attribute` strings, so that naming a game imports nothing.

    rules:    the game's class, a `Settings` with class variables `rules_version` (raise it when
              values change) and `layout_version` (when observations or action numbers do).
    checks:   `(game) -> set[float]`, some outcomes. It raises `RulesError` for a bug.
    engine:   `(game) -> Engine`, compiled. Without one the game is tabulated or looped.
    listing:  `(game, limit, fewest, optional) -> GraphEngine`, with every state listed.
    oracle:   `(prepared game) -> Oracle`, which raises `NoOracleError` if there is none.
    is_quick: `(prepared game) -> bool`: whether `oracle` would answer within seconds.
    lineup:   `(prepared game, players, taken) -> Lineup`, for an environment's `opponents=`.
    scripted: `(game, name) -> Policy | None`; None for a name that is not a scripted player's.
    playouts: `(game, lineup, games, rng) -> (outcomes, lengths) | None`: whole games in compiled
              code; None for a lineup that it cannot play.
    view:     a `View`: the table that `play` shows, and its account of events.
    picture:  `(canvas, game, state, player)`, which draws what that player may see.
    recogniser: `(engine, observation, mask, player) -> Decisions`: the decision behind an
              observation, for a game that is not listed. `player` is a guess, which it may correct.
    budget:   `(identity) -> dict`: settings of `train` that replace its defaults.
    architecture: an `Architecture`: the networks for a central critic and its actor.
    """

    rules: str
    gym_id: str | None = None
    checks: str = "ludometer.envs.validation.checks:check_rules"
    engine: str | None = None
    listing: str = "ludometer.envs.engines.graph:list_game"
    oracle: str = "ludometer.oracle.generic:solve"
    is_quick: str = "ludometer.oracle.quick:is_quick"
    lineup: str = "ludometer.agents.policies.players:as_lineup"
    scripted: str | None = None
    playouts: str | None = None
    view: str = "ludometer.play.views.base:View"
    picture: str = "ludometer.envs.adapters.canvas:draw_text"
    recogniser: str | None = None
    architecture: str = "ludometer.agents.policies.architecture:Architecture"
    budget: str | None = None
    # The file in conf/estimate/ that `analyse` trains by, if not the usual one.
    estimate: str | None = None
    # What `pretrained` means: a POLICY whose folder is in agents/pretrained/.
    pretrained: str | None = None
    # Scripted players to name in help, and those to draw beside a learner's curve.
    examples: tuple[str, ...] = ()
    baselines: tuple[str, ...] = ()
    # What the game is published as, besides its name here.
    titles: tuple[str, ...] = ()
    # Rules from outside the project are checked on first use, and carry their own `_identity`.
    external: bool = False
    # Observations that are derived from the rules need no check for what they leave out.
    derives_observations: bool = False

    @property
    def curve_opponent(self) -> str:
        """The player that learning curves are against, with no oracle and no `opponents=`."""
        return (*self.baselines, "random")[0]


def _blackjack(rules: str, gym_id: str) -> Registration:
    return Registration(
        f"ludometer.envs.blackjack.game:{rules}",
        gym_id,
        view="ludometer.play.views.blackjack:BlackjackView",
        picture="ludometer.envs.blackjack.picture:draw",
    )


def _ur(rules: str, gym_id: str | None = None, titles: tuple[str, ...] = ()) -> Registration:
    return Registration(
        f"ludometer.envs.ur.game:{rules}",
        gym_id,
        engine="ludometer.envs.ur.engine:UrEngine",
        oracle="ludometer.oracle.ur.oracle:solve",
        is_quick="ludometer.oracle.ur.oracle:is_quick",
        scripted="ludometer.agents.ur.principles:load_filter",
        playouts="ludometer.agents.ur.playouts:play_compiled",
        view="ludometer.play.views.ur:UrView",
        picture="ludometer.envs.ur.picture:draw",
        recogniser="ludometer.envs.ur.recognition:recognise",
        examples=("hit+safe+extra",),
        titles=titles,
    )


GAMES = {
    "blackjack": _blackjack("Blackjack", "Blackjack-v0"),
    "blackjack2": _blackjack("Blackjack2", "Blackjack2-v0"),
    "ur": replace(
        _ur("Ur", "Ur-v0", ("Royal Game of Ur", "Game of Ur", "Game of Twenty Squares")),
        pretrained="ur:lookahead1",
    ),
    "ur_blitz": _ur("UrBlitz"),
    "ur_masters": _ur("UrMasters"),
    "bang": Registration(
        "ludometer.envs.bang.game:Bang",
        "Bang-v1",
        engine="ludometer.envs.bang.engine:BangEngine",
        scripted="ludometer.agents.bang.scripted:load_scripted",
        view="ludometer.play.views.bang:BangView",
        picture="ludometer.envs.bang.picture:draw",
        recogniser="ludometer.envs.bang.recognition:recognise",
        architecture="ludometer.agents.bang.architecture:BangArchitecture",
        examples=("scripted",),
        baselines=("scripted",),
        estimate="bang",
        pretrained="bang",
    ),
    "custom": Registration("ludometer.envs.custom:CustomGame", external=True),
    "openspiel": Registration("ludometer.envs.openspiel:OpenSpielGame", external=True),
    "suite": Registration(
        "ludometer.envs.suite.game:SuiteGame",
        budget="ludometer.envs.suite.game:budget",
        external=True,
    ),
}


# What a game gains from being written as `Rules`.
_COMPILED_GAME = "ludometer.rules.game:RulesGame"
_COMPILED: dict[str, Any] = {
    "checks": "ludometer.rules.checks:check",
    "engine": "ludometer.rules.engine:RulesEngine",
    "listing": "ludometer.rules.listing:list_rules",
    "view": "ludometer.play.views.rules:RulesView",
    "derives_observations": True,
}


@dataclass(frozen=True)
class Identity:
    """What results, policies and caches record about their game."""

    name: str
    settings: dict[str, Any] = field(default_factory=dict)
    # For a user's game, `rules_digest`.
    rules_version: int | str = 1
    layout_version: int = 1

    @property
    def header(self) -> dict[str, Any]:
        """How a result names its game."""
        return {"game": {"name": self.name, "settings": self.settings}}

    @property
    def rules(self) -> tuple[str, dict[str, Any]]:
        """What a stored player must share with a game. A user's file may lie anywhere."""
        settings = dict(self.settings)
        settings.pop("first_player", None)  # this only names the seats
        settings.pop("merge", None)  # this only numbers the states
        settings.pop("returns", None)  # this only scores the game
        settings.pop("layout_version", None)  # the identity has it too
        settings.pop("rules_version", None)  # a network can play under any that has its layout
        if "path" in settings:
            settings["path"] = str(settings["path"]).rpartition(":")[2]
        return self.name, settings

    def __str__(self) -> str:
        settings = ", ".join(f"{key}={value}" for key, value in self.settings.items())
        return f"{self.name} ({settings})" if settings else self.name


def make_game(name: str, /, **settings: Any) -> Game:
    """A game by name, for example `make_game("blackjack", ranks=5)`."""
    if name not in GAMES:
        raise unknown("game", name, GAMES)
    return cast(Game, resolve_name(GAMES[name].rules)(**settings))


def game_from(config: Mapping[str, Any]) -> Game:
    """The game in a command's config, or in a stored run's, which also has its `rules_version`."""
    name, settings = config["name"], {str(key): value for key, value in config.items()}
    del settings["name"]
    if name in GAMES and "rules_version" in settings:
        settings = upgrade_game(name, settings)
        if "rules_version" not in getattr(resolve_name(GAMES[name].rules), "model_fields", ()):
            del settings["rules_version"]
    return make_game(name, **settings)


def _lookup(game: Game) -> tuple[str, Registration]:
    # By exact class: a subclass may change the rules, so it gets no compiled shortcuts.
    rules = _path_of(game)
    built_in = ((name, entry) for name, entry in GAMES.items() if entry.rules == rules)
    named = cast(Any, game).rules if rules == _COMPILED_GAME else game
    return next(built_in, (type(named).__qualname__, Registration(rules, external=True)))


def registration(game: Game) -> Registration:
    """A game's entry. A user's own game has an empty one."""
    entry, own = _lookup(game)[1], getattr(game, "_rules", game)
    return replace(entry, **_COMPILED) if _path_of(own) == _COMPILED_GAME else entry


def as_game(game: Any) -> Game:
    """`Rules` are compiled to a game, and anything else should be one already."""
    is_rules = isinstance(game, resolve_name("ludometer.rules:Rules"))
    return cast(Game, resolve_name(_COMPILED_GAME)(game) if is_rules else game)


def _path_of(game: object) -> str:
    return f"{type(game).__module__}:{type(game).__qualname__}"


def is_fixed(game: Game) -> bool:
    """Whether `make_game` made it, so that its settings fix its rules for good."""
    return _lookup(game)[1] in GAMES.values()


def identify(game: Game) -> Identity:
    """The game's name, settings and versions."""
    name, entry = _lookup(game)
    if entry.external and is_fixed(game):
        return cast(Identity, cast(Any, game)._identity)
    return Identity(
        name,
        game.model_dump(mode="json") if isinstance(game, Settings) else {},
        rules_digest(game) if entry.external else cast(Any, game).rules_version,
        getattr(game, "layout_version", 1),
    )


def rules_digest(game: Game) -> str:
    """A digest of a user's rules: their code, the data that they read, and some of their play.

    Play alone would miss a rare card, and code and data alone a table that is fetched from afar.
    """
    if _path_of(game) == _COMPILED_GAME:
        return str(resolve_name("ludometer.rules.identity:rules_digest")(cast(Any, game).rules))
    return fingerprint(game, _MEMBERS, transcript(game))
