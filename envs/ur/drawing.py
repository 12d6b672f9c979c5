"""Ur's board and moves, in text."""

from collections.abc import Sequence

from ludometer.envs.ur import rules as ur
from ludometer.envs.ur.rules import NOT_ROLLED, PASS, Rules
from ludometer.game import OVER

_PIECES = "XO"
_ROWS, _COLUMNS = 3, 8
_FAR, _MIDDLE, _NEAR = range(_ROWS)
_CELL_WIDTH = 5

Square = tuple[int, int]


def board(rules: Rules, state: int, player: int, roles: Sequence[str]) -> str:
    """The board with `player` at the bottom and that player's steps numbered. `*` is a rosette."""
    own, other = ur.sides(state, player)
    own_route = route(rules)
    other_route = [(_NEAR - row, column) for row, column in own_route]
    numbers = {square: step for step, square in enumerate(own_route, 1)}
    rosettes, pieces = set(), {}
    for owner, side, squares in ((player, own, own_route), (1 - player, other, other_route)):
        for step, square in enumerate(squares, 1):
            if rules.rosettes >> step & 1:
                rosettes.add(square)
            if side >> step & 1:
                pieces[square] = _PIECES[owner]
    cells = {
        square: f"{numbers.get(square, ''):>2}{' *'[square in rosettes]}{pieces.get(square, ' ')} "
        for square in own_route + other_route
    }

    def tally(owner: int, side: int) -> str:
        home, off = ur.at_home(side), ur.borne_off(rules, side)
        return f"{roles[owner]} ({_PIECES[owner]}): {home} at home, {off} borne off"

    lines = [tally(1 - player, other), *_grid(cells), tally(player, own), status(state, roles)]
    return "\n".join(lines)


def move_in_words(rules: Rules, state: int, move: int) -> str:
    """A roll or a legal action."""
    mine, theirs, _, roll = ur.unpack(state)
    if roll == NOT_ROLLED:
        return f"roll {move}"
    if move == PASS:
        return "pass"
    source = move - roll
    if move == rules.goal:
        return f"bear off from {source}"
    _, theirs_after, again = ur.move(rules, mine, theirs, roll, move)
    words = f"move {source} to {move}" if source else f"enter on {move}"
    return words + ", hit" * (theirs_after != theirs) + ", roll again" * again


def route(rules: Rules) -> list[Square]:
    """The near side's squares, from step 1."""
    entry = [(_NEAR, column) for column in (3, 2, 1, 0)]
    lane = [(_MIDDLE, column) for column in range(_COLUMNS - 1)]
    detour = [(_FAR, 6), (_FAR, 7)] if rules.has_loop else []
    return [*entry, *lane, *detour, (_MIDDLE, 7), (_NEAR, 7), (_NEAR, 6)]


def _grid(cells: dict[Square, str]) -> list[str]:
    pitch = _CELL_WIDTH + 1
    canvas = [[" "] * (_COLUMNS * pitch + 1) for _ in range(2 * _ROWS + 1)]
    edge = f"+{'-' * _CELL_WIDTH}+"
    for (row, column), text in cells.items():
        for line, drawn in enumerate((edge, f"|{text}|", edge), 2 * row):
            canvas[line][column * pitch : (column + 1) * pitch + 1] = drawn
    return ["".join(line) for line in canvas]


def status(state: int, roles: Sequence[str]) -> str:
    _, _, turn, roll = ur.unpack(state)
    if ur.mover(state) == OVER:
        return f"{roles[1 - turn]} has won"
    return f"{roles[turn]} is to roll" if roll == NOT_ROLLED else f"{roles[turn]} rolled {roll}"
