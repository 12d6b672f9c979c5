"""One game between a person at the terminal and a policy."""

from typing import Final

import numpy as np

from ludometer.analysis.luck import Move, Split, split_game
from ludometer.batch import Batch
from ludometer.envs.engines import engine_of
from ludometer.game import OVER, Game, describe
from ludometer.oracle.base import Oracle
from ludometer.policy import Decisions, Policy, choose, has_choice
from ludometer.scripts._narration import narrator_for
from ludometer.seeding import generator
from ludometer.terminal import say, show_table

_THE_GAME: Final = np.arange(1)
_ERRORS_SHOWN: Final = 3
# A smaller loss would be printed as 0.0.
_SMALLEST_ERROR_SHOWN: Final = 0.0005


class Sitting:
    """The person plays one player, and `opponents` the rest. An oracle adds hints and a review."""

    def __init__(
        self, game: Game, person: int, opponents: Policy, oracle: Oracle | None, seed: int
    ) -> None:
        self._game, self._person, self._opponents, self._oracle = game, person, opponents, oracle
        self._batch = Batch(engine_of(game), 1, generator(seed, "play", "chance"))
        self._narrator = narrator_for(game, person, generator(seed, "play", "chance"))
        self._rng = generator(seed, "play", "opponents")
        self._moves: list[Move] = []

    def play(self) -> None:
        """Play to the end, or until the person leaves."""
        batch, narrator = self._batch, self._narrator
        _tell(narrator.opening(batch.state(0)))
        while batch.movers[0] != OVER:
            before, decision = batch.state(0), batch.decisions(_THE_GAME)
            if batch.movers[0] == self._person and has_choice(decision.masks)[0]:
                if (action := self._ask(decision)) is None:
                    say("You have left the game.")
                    return
            else:
                # This also plays the person's forced moves, about which no policy is asked.
                action = int(choose(self._opponents, decision, self._rng)[0])
            self._moves.append(Move(decision, action))
            batch.step(_THE_GAME, [action])
            _tell(narrator.move(before, action, batch.state(0)))

        outcome = batch.outcomes(_THE_GAME)[0]
        say(f"\n{narrator.view(batch.state(0))}\n\n{self._verdict(outcome[self._person])}\n")
        if self._oracle:
            split = split_game(self._oracle, self._moves, outcome)
            self._show_split(split)
            self._show_errors(split, self._oracle)

    def _ask(self, decision: Decisions) -> int | None:
        """The person's action, or None if they leave."""
        actions = np.flatnonzero(decision.masks[0]).tolist()
        menu = {str(number): action for number, action in enumerate(actions, start=1)}
        choices = f"1-{len(menu)}{', h for a hint' if self._oracle else ''}, q to leave"
        say(f"\n{self._narrator.view(self._batch.state(0))}\n")
        self._show_menu(menu, {})
        while (answer := _read(f"Your move ({choices}): ")) not in menu:
            if answer in (None, "q", "quit"):
                return None
            if self._oracle and answer in ("h", "hint", "?"):
                self._show_menu(menu, _hints(self._oracle, decision))
            else:
                say("That is not one of the choices.")
        say("")
        return menu[answer]

    def _show_menu(self, menu: dict[str, int], remarks: dict[int, str]) -> None:
        state = self._batch.state(0)
        words = {action: describe(self._game, state, action) for action in menu.values()}
        width = max(map(len, words.values()))
        for number, action in menu.items():
            say(f"{number:>3}. {words[action]:<{width}}  {remarks.get(action, '')}".rstrip())

    def _verdict(self, outcome: float) -> str:
        if self._batch.capped[0]:
            return f"Nobody wins: the game stops after {self._batch.lengths[0]:,} moves."
        return {1.0: "You win.", 0.0: "You lose."}.get(outcome, "It is a draw.")

    def _show_split(self, split: Split) -> None:
        names = [*self._game.roles]
        owners = [f"{name}'s" for name in names]
        names[self._person], owners[self._person] = "you", "your"
        rows = [["at the start", *(f"{value:.1%}" for value in split.start)]]
        for player, owner in enumerate(owners):
            for cause, changes in (("luck", split.luck), ("errors", split.errors)):
                rows.append([f"{owner} {cause}", *(f"{c:+z.1%}" for c in changes[player])])
        rows.append(["at the end", *(f"{value:.1%}" for value in split.outcome)])
        show_table("Chance of winning, given perfect play from then on", ["", *names], rows)

    def _show_errors(self, split: Split, oracle: Oracle) -> None:
        rows = []
        for number in np.argsort(-split.losses, kind="stable"):
            move, loss = self._moves[number], split.losses[number]
            if move.player == self._person and loss >= _SMALLEST_ERROR_SHOWN:
                state, best = move.decision.states[0], oracle.action_values(move.decision).argmax()
                played, better = (describe(self._game, state, int(a)) for a in (move.action, best))
                rows.append([played, better, f"{loss:.1%}"])
        if rows:
            show_table("Your costliest moves", ["played", "best", "cost"], rows[:_ERRORS_SHOWN])


def _hints(oracle: Oracle, decision: Decisions) -> dict[int, str]:
    values, best = oracle.action_values(decision)[0], oracle(decision)[0] > 0
    return {
        action: f"wins {values[action]:6.2%}{'  best' if best[action] else ''}"
        for action in np.flatnonzero(decision.masks[0]).tolist()
    }


def _tell(lines: list[str]) -> None:
    for line in lines:
        say(line)


def _read(prompt: str) -> str | None:
    """A line from the person, or None at the end of their input."""
    try:
        return input(prompt).strip().lower()
    except UnicodeDecodeError:
        return ""
    except EOFError:
        say("")
        return None
