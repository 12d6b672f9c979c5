"""Who can take a seat: people, and the computer's players from the weakest to the strongest."""

import os
import re
import secrets
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from pkgutil import resolve_name
from typing import Final, NamedTuple

from ludometer.agents.policies.ladder import DILUTIONS, thinkers
from ludometer.agents.policies.players import as_policy
from ludometer.envs.prepared import PreparedGame
from ludometer.figure import Figure
from ludometer.game import player_of
from ludometer.oracle.base import Oracle
from ludometer.play.session import Seat, Session
from ludometer.policy import Policy, samples
from ludometer.records.player_rows import split_names
from ludometer.records.tables.cells import fold
from ludometer.storage.documents import RESULT_FILE, read_result
from ludometer.support.errors import InputError
from ludometer.support.seeding import generator
from ludometer.support.text import quoted

HUMAN: Final = "human"
LONGEST_NAME: Final = 30
_FRESH_SEEDS: Final = 10**9
# Unless the oracle is asked for by name, a search for a proof gets only seconds.
_PROOF_EFFORT: Final = 0.1
# With rules in plain Python, a larger search would keep a person waiting.
_QUICK_PLAYOUTS: Final = 100
_DILUTION: Final = re.compile(r"@[\d.]+$")
_SEARCH: Final = re.compile(r":(search|lookahead)\d+$")
# An analysis may be someone else's, so a rung that could run a file's code is not taken from it.
_RUNG: Final = re.compile(r"(RUN(:search0)?|oracle|random|beginner|(mcts|playouts):\d+)(@[\d.]+)?")


class Entrant(NamedTuple):
    """A POLICY or `HUMAN`, a person's name, and a role if it is not to be drawn by lot."""

    player: str
    name: str = ""
    role: str | None = None


class Adviser(NamedTuple):
    name: str
    policy: Policy


class Roster:
    """`named` are POLICY names from the command line. With `hints`, the game may be solved."""

    def __init__(
        self, prepared: PreparedGame, named: Sequence[str], hints: bool, device: str = "auto"
    ) -> None:
        self.prepared, self.hints, self._device = prepared, hints, device
        self._named = [name for name in dict.fromkeys(named) if name != HUMAN]
        plain = (_DILUTION.sub("", name) for name in self._named)
        self._folders = [name for name in plain if _is_trained(name)]
        self._policies: dict[str, Policy] = {}
        # Loaded before the game is solved, so that a mistyped name is refused at once.
        for name in self._named:
            self.policy(name)
        if self.is_unsolved and resolve_name(prepared.registration.is_quick)(prepared):
            self.solve()

    @property
    def title(self) -> str:
        """The game's name, or its class's, in words."""
        identity, titles = self.prepared.identity, self.prepared.registration.titles
        own = identity.settings.get("path") or identity.settings.get("id") or identity.name
        words = re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", str(own).rpartition(":")[2])
        return titles[0] if titles else words

    @property
    def is_unsolved(self) -> bool:
        """Whether `solve` has yet to show if there is an oracle."""
        return self.hints and "solution" not in vars(self.prepared)

    def solve(self) -> None:
        """This may take minutes."""
        self.prepared.allow_proof(_PROOF_EFFORT)
        self.prepared.oracle  # noqa: B018

    @property
    def oracle(self) -> Oracle | None:
        """For hints and reviews. It never waits."""
        return self.prepared.oracle if self.hints and not self.is_unsolved else None

    @cached_property
    def adviser(self) -> Adviser | None:
        """A trained player, who gives the hints where there is no oracle."""
        names = [*self._folders, *self._shipped] if self.hints else []
        return Adviser(names[0], self.policy(names[0])) if names else None

    @property
    def stand_in(self) -> Adviser:
        """The best player who is quick enough to play thousands of games for a review."""
        name = (*self.prepared.registration.examples, "random")[0]
        if self.adviser and not samples(self.adviser.policy):
            name = _SEARCH.sub("", self.adviser.name) + ":search0"
            if not self._can_load(name):
                return self.adviser
        return Adviser(name, self.policy(name))

    @property
    def ladder(self) -> dict[str, str]:
        """The players that are ready, with their labels, the strongest last."""
        prepared = self.prepared
        labels = {"random": "Random moves"} | {
            own.name: own.label
            for own in thinkers(prepared.game)
            if prepared.engine.compiled or own.playouts <= _QUICK_PLAYOUTS
        }
        labels |= dict.fromkeys(prepared.registration.examples, "Follows fixed rules")
        labels |= dict.fromkeys(self._shipped, "A trained agent")
        return labels | (_up_to("oracle", "The solver's play") if self.oracle else {})

    @property
    def strongest(self) -> str:
        return [*self.ladder][-1]

    @property
    def offered(self) -> dict[str, str]:
        """All that a page may ask for. Loading any other POLICY could run a file's code."""
        labels = self.ladder
        for folder in self._folders:
            labels |= _up_to(folder, "Your trained player") | self._rungs_of(folder)
        return labels | {name: "" for name in self._named if name not in labels}

    def _rungs_of(self, folder: str) -> dict[str, str]:
        """The ladder that an analysis of this game measured, with each rung's rating."""
        path = Path(folder).expanduser()
        result = read_result(path) if (path / RESULT_FILE).is_file() else None
        if not (result and result.get("depth")):
            return {}
        # An estimate's player was held to this game when it was loaded.
        if "evidence" not in result and result["game"] != self.prepared.identity.header["game"]:
            return {}
        return {
            rung["policy"].replace("RUN", folder): f"{rung['label']}, {_rating(rung['elo'])}"
            for rung in result["depth"]["ladder"]
            if _RUNG.fullmatch(rung["policy"])
        }

    def policy(self, name: str) -> Policy:
        if name not in self._policies:
            self._policies[name] = as_policy(self.prepared, name, device=self._device)
        return self._policies[name]

    def deal(self, entrants: Sequence[Entrant], seed: int | None) -> tuple[Session, list[int]]:
        """A new game, and the player that each entrant is in it."""
        seed = secrets.randbelow(_FRESH_SEEDS) if seed is None else seed
        players, names = self._draw_lots(entrants, seed), names_of(entrants)
        seats = {
            player: Seat(name, None if own.player == HUMAN else self.policy(own.player))
            for player, own, name in zip(players, entrants, names, strict=True)
        }
        return Session(self.prepared.engine, [seats[at] for at in sorted(seats)], seed), players

    def _draw_lots(self, entrants: Sequence[Entrant], seed: int) -> list[int]:
        game, rng = self.prepared.game, generator(seed, "play", "role")
        free, players = [*range(len(game.roles))], {}
        for at, own in sorted(enumerate(entrants), key=lambda pair: pair[1].role is None):
            if own.role is None:
                players[at] = free[rng.integers(len(free))]
            elif places := [player for player in free if game.roles[player] == own.role]:
                players[at] = places[0]
            else:
                player_of(game, own.role)  # refuses a role that the game lacks
                raise InputError(f"too many players have the role {quoted(own.role)}.")
            free.remove(players[at])
        return [players[at] for at in range(len(entrants))]

    @cached_property
    def _shipped(self) -> list[str]:
        return ["pretrained"] if self._can_load("pretrained") else []

    def _can_load(self, name: str) -> bool:
        with suppress(InputError):
            self.policy(name)
        return name in self._policies


def _up_to(name: str, label: str) -> dict[str, str]:
    """A good player, after its weakened forms."""
    return {f"{name}@{share}": words for share, words in DILUTIONS.items()} | {name: label}


def _rating(elo: Figure) -> str:
    return "Elo " + " to ".join(dict.fromkeys(f"{end:z.0f}" for end in (elo.low, elo.high)))


def _is_trained(name: str) -> bool:
    """Whether it is a run's or an analysis's folder, with or without search."""
    return any(os.path.isdir(os.path.expanduser(n)) for n in (name, name.rpartition(":")[0]))  # noqa: PTH111, PTH112


def names_of(entrants: Sequence[Entrant]) -> list[str]:
    """A different name for each, which a log can hold. A person who is alone needs none."""
    people = sum(own.player == HUMAN for own in entrants)
    if not people:
        raise InputError("a game needs at least one person.")
    names, counts = [], Counter[str]()
    for own in entrants:
        counts[own.player] += 1
        number = counts[own.player]
        if own.player != HUMAN:
            names.append(own.player + f" ({number})" * (number > 1))
        elif name := " ".join(own.name.split()):
            if len(name) > LONGEST_NAME or split_names(name) != [name] or not fold(name):
                raise InputError(
                    f"{quoted(name)} cannot be a name. Give one person's, of up to {LONGEST_NAME} "
                    'characters, with no "and" and none of , ; & + / |.'
                )
            names.append(name)
        else:
            names.append(f"Person {number}" if people > 1 else "")
    for name in names:
        if [*map(fold, names)].count(fold(name)) > 1:
            raise InputError(f"two players are called {quoted(name)}. Give each their own name.")
    return names
