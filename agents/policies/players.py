"""The POLICY grammar: every command and function turns names into players here."""

import os
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NamedTuple, overload

from numpy.typing import ArrayLike

from ludometer.agents.policies.beginner import BEGINNERS_PLAYOUTS, FlatMonteCarlo
from ludometer.agents.policies.loaded import LoadedPolicy
from ludometer.agents.policies.openspiel import OpenSpielPolicy, is_openspiel_policy
from ludometer.agents.pretrained import shipped_policy
from ludometer.agents.search.mcts import MCTS
from ludometer.envs.prepared import AnyGame, PreparedGame, prepare
from ludometer.envs.registry import Identity
from ludometer.game import role_names
from ludometer.policy import (
    Decisions,
    Model,
    Player,
    Players,
    Policy,
    random_policy,
    require_perfect_information,
    samples,
    with_noise,
)
from ludometer.storage.array_files import arrays_digest
from ludometer.storage.documents import RESULT_FILE, read_result
from ludometer.storage.migrations import former_rules_digest
from ludometer.storage.runs import POLICY_FILES
from ludometer.support.errors import InputError, unknown
from ludometer.support.fingerprint.digest import short_digest
from ludometer.support.user_code import anchored, class_digest, crash, load_member

# FILE.py:name, where the file may begin with a Windows drive, or module:name.
_CODE = r"(?:(?:[A-Za-z]:[\\/])?[^:]+\.py|[\w.]+):\w+"
_DILUTED = re.compile(r"(.+)@([^/\\:]*)")
_SEARCHING = re.compile(r"(.+)(?<!\.py):(lookahead|search)(\d*)")
_RUN = re.compile(
    rf"(?P<folder>.*?)(?::(?P<stage>{'|'.join(filter(None, POLICY_FILES))}))?"
    rf"(?::(?P<learner>{_CODE}))?"
)


class _Request(NamedTuple):
    prepared: PreparedGame
    name: str
    device: str


@overload
def load_policy(
    game: AnyGame, name: str | os.PathLike[str] | Model, *, device: str = ...
) -> LoadedPolicy: ...
@overload
def load_policy(game: AnyGame, name: Policy, *, device: str = ...) -> Policy: ...
def load_policy(game: AnyGame, name: Player, *, device: str = "auto") -> Policy:
    """A policy for every role of a game, which also has `act`.

    `name` is a POLICY such as `random`, `oracle@0.9`, `mine.py:play` or a run's folder, or else a
    Stable-Baselines3 model or one of OpenSpiel's policies. A policy is returned as it is.
    """
    if callable(name) and not is_openspiel_policy(name):
        return name
    prepared = prepare(game)
    return LoadedPolicy(prepared, as_policy(prepared, name, device=device), name_of(name))


def name_of(player: Player) -> str:
    """What a table of results calls a player."""
    if isinstance(player, str | os.PathLike):
        return os.fspath(player)
    return getattr(player, "__name__", type(player).__name__)


def as_lineup(
    prepared: PreparedGame, players: Players, *, taken: int | None = None, device: str = "auto"
) -> list[Policy]:
    """A policy per player. A mapping need not cover the player whose place is `taken`."""
    game = prepared.game
    if not isinstance(players, Mapping):
        return [as_policy(prepared, players, device=device)] * len(game.roles)
    for role in players:
        if role not in game.roles:
            raise unknown("role", role, role_names(game))
    for player, role in enumerate(game.roles):
        if role not in players and player != taken:
            raise InputError(f"no policy is given for the role {role!r}.")
    policies = {role: as_policy(prepared, own, device=device) for role, own in players.items()}
    return [policies.get(role, random_policy) for role in game.roles]


def as_policy(game: AnyGame, name: Player, *, device: str = "auto") -> Policy:
    """The policy itself, without `act`: oracles and scripted players are known by identity."""
    if is_openspiel_policy(name):
        return OpenSpielPolicy(prepare(game), name)
    if callable(name):
        return name.policy if isinstance(name, LoadedPolicy) else name
    prepared = prepare(game)
    if not isinstance(name, str | os.PathLike):
        from ludometer.agents.sb3.models import model_policy  # imports torch

        return model_policy(prepared, name)
    request = _Request(prepared, os.fspath(name), device)
    for kind in _KINDS:
        if (policy := kind(request)) is not None:
            return policy
    raise _unknown(request)


def _random(request: _Request) -> Policy | None:
    return random_policy if request.name == "random" else None


def _oracle(request: _Request) -> Policy | None:
    return request.prepared.require_oracle() if request.name == "oracle" else None


def _scripted(request: _Request) -> Policy | None:
    prepared, loader = request.prepared, request.prepared.registration.scripted
    policy: Policy | None = resolve_name(loader)(prepared.game, request.name) if loader else None
    return policy


def _pretrained(request: _Request) -> Policy | None:
    name = shipped_policy(request.prepared, request.name)
    return as_policy(request.prepared, name, device=request.device) if name else None


def _networks(request: _Request) -> Policy | None:
    file, learner = _policy_file(request.name)
    # os.path answers False, where pathlib raises, for a name too long to be a file's.
    if not os.path.isfile(file):  # noqa: PTH113
        return None
    from ludometer.agents.policies.files import load_policies  # imports torch

    return load_policies(file, request.prepared, request.device, learner)


def _trained(request: _Request) -> Policy | None:
    if (networks := _networks(request)) is None:
        return None
    from ludometer.agents.policies.files import search_in  # imports torch
    from ludometer.agents.search.networks import with_search

    nodes = search_in(_policy_file(request.name)[0])
    return with_search(request.prepared.game, networks, nodes) if nodes else networks


def _solved(request: _Request) -> Policy | None:
    """The folder of an analysis that needed no estimate."""
    folder, identity = Path(request.name).expanduser(), request.prepared.identity
    if not os.path.isfile(folder / RESULT_FILE):  # noqa: PTH113
        return None
    if (result := read_result(folder)).get("command") != "analyse" or "evidence" in result:
        return None
    solved = Identity(result["game"]["name"], result["game"]["settings"])
    if solved.rules != identity.rules:
        raise InputError(f"{folder} is an analysis of {solved}, not of {identity}.")
    version = result["config"]["game"].get("rules_version", identity.rules_version)
    if version != identity.rules_version and version != former_rules_digest(request.prepared.game):
        raise InputError(f"{folder} is an analysis of other rules. `oracle` plays these perfectly.")
    request.prepared.allow_proof(result["config"]["effort"])
    return request.prepared.require_oracle()


def _searching(request: _Request) -> Policy | None:
    parts = _SEARCHING.fullmatch(request.name)
    if not parts or os.path.isdir(request.name):  # noqa: PTH112
        return None
    game, run, kind = request.prepared.game, request._replace(name=parts[1]), parts[2]
    require_perfect_information(game, kind)
    if kind == "lookahead" and parts[3] not in ("1", "2"):
        raise InputError(f"write {run.name}:lookahead1 or {run.name}:lookahead2.")
    if (networks := _networks(run)) is None:
        raise InputError(f"{kind} needs a finished `train` run, and {run.name!r} is not one.")
    from ludometer.agents.search.networks import with_lookahead, with_search  # imports torch

    count = int(parts[3]) if 0 < len(parts[3]) < 19 else -1
    searching = with_lookahead if kind == "lookahead" else with_search
    return searching(game, networks, count) if count else networks


def _beginner(request: _Request) -> Policy | None:
    is_named = request.name == "beginner"
    return FlatMonteCarlo(request.prepared, BEGINNERS_PLAYOUTS) if is_named else None


def _monte_carlo(request: _Request) -> Policy | None:
    kind, _, typed = request.name.partition(":")
    count = int(typed) if re.fullmatch(r"\d{1,18}", typed) else 0
    if kind == "playouts":
        return FlatMonteCarlo(request.prepared, count)
    return MCTS(request.prepared.game, count) if kind == "mcts" else None


def _diluted(request: _Request) -> Policy | None:
    if not (parts := _DILUTED.fullmatch(request.name)):
        return None
    try:
        probability = float(parts[2])
    except ValueError:
        probability = -1
    if not 0 <= probability <= 1:
        raise InputError(f"{request.name!r} needs a probability from 0 to 1, as in {parts[1]}@0.9.")
    policy = as_policy(request.prepared, parts[1], device=request.device)
    return with_noise(policy, 1 - probability)


def _function(request: _Request) -> Policy | None:
    if not _is_function(request.name):
        return None
    own = _UsersFunction(request.name)
    return (
        OpenSpielPolicy(request.prepared, own.function)
        if is_openspiel_policy(own.function)
        else own
    )


def _is_function(name: str) -> bool:
    source, _, member = name.rpartition(":")
    is_stage = member in POLICY_FILES and not source.endswith(".py")
    return not is_stage and bool(re.fullmatch(_CODE, name))


class _UsersFunction:
    """Remembers its file, which is how another process gets it."""

    def __init__(self, name: str) -> None:
        function: Policy = load_member(name, "the policy", "mine.py:play")
        if isinstance(function, type):
            raise InputError(f"{name} is a class. Name a function of a batch of decisions.")
        self.function, self._origin = function, anchored(name)
        self.samples = samples(function)

    def __call__(self, decisions: Decisions) -> ArrayLike:
        try:
            return self.function(decisions)
        except InputError:
            raise
        except (Exception, SystemExit) as error:
            raise InputError(f"the policy {self._origin} failed: {crash(error)}.") from error

    def __reduce__(self) -> tuple[Any, ...]:
        return _UsersFunction, (self._origin,)


# Each answers None to a name of another kind. So a bare name means the scripted player even if a
# folder has it too, and a sweep's folder may have an `@` in its name.
_KINDS: tuple[Callable[[_Request], Policy | None], ...] = (
    _random,
    _oracle,
    _scripted,
    _pretrained,
    _searching,
    _trained,
    _solved,
    _diluted,
    _beginner,
    _monte_carlo,
    _function,
)


def _policy_file(name: str) -> tuple[Path, str | None]:
    """The file that `RUN`, `RUN:STAGE` or either with `:FILE.py:Class` means, and that class."""
    # C:\mine.py:play is not the run `C` with a learner's class.
    is_whole = os.path.isdir(name) or os.path.isfile(name.rpartition(":")[0])  # noqa: PTH112, PTH113
    parts = None if is_whole else _RUN.fullmatch(name)
    folder, stage, learner = parts.groups() if parts else (name, None, None)
    file = Path(os.path.expanduser(folder), POLICY_FILES[stage])  # noqa: PTH111
    # A run whose policy is its responses has no second copy of them.
    if stage == "response" and not os.path.exists(file) and not _keeps_selfplay(file.parent):  # noqa: PTH110
        file = file.with_name(POLICY_FILES[None])
    return file, learner


def _keeps_selfplay(folder: Path) -> bool:
    is_finished = os.path.isfile(folder / RESULT_FILE)  # noqa: PTH113
    return is_finished and read_result(folder).get("kept_stage") == "selfplay"


def player_version(name: str) -> str | None:
    """A digest of the networks and the code behind a POLICY, if it names any that can be read."""
    file, learner = _policy_file(name)
    with suppress(InputError):  # loading the player says what is wrong
        if os.path.isfile(file):  # noqa: PTH113
            code = learner and player_version(learner)
            return short_digest(f"{arrays_digest(file)} {code}".encode())
        if parts := _SEARCHING.fullmatch(name) or _DILUTED.fullmatch(name):
            return player_version(parts[1])
        if _is_function(name) and not name.startswith(("mcts:", "playouts:")):
            return class_digest(name, load_member(name, "the policy", "mine.py:play"))
    return None


def _unknown(request: _Request) -> InputError:
    file, _ = _policy_file(request.name)
    if request.name and os.path.isdir(file.parent):  # noqa: PTH112
        stages = {POLICY_FILES["selfplay"]: "self-play", POLICY_FILES["response"]: "a response"}
        holder = stages.get(file.name, "a finished `train` run")
        return InputError(f"{file.parent} has no {file.name}, which only {holder} leaves.")
    names = ["random", "beginner", "oracle", "oracle@0.9", *request.prepared.registration.examples]
    return InputError(
        f"unknown policy {request.name!r} for {request.prepared.identity.name}. Give a run's "
        f"folder, FILE.py:function, or a name such as: {', '.join(names)}."
    )
