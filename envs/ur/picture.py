"""Ur: the board, with the viewer at the bottom and that player's steps numbered."""

from ludometer.envs.adapters.canvas import (
    BLUE,
    FAINT,
    ORANGE,
    RED,
    WHITE,
    WIDTH,
    Canvas,
    Point,
    spaced,
)
from ludometer.envs.ur import drawing
from ludometer.envs.ur import rules as ur
from ludometer.envs.ur.game import Ur

_COLOURS = (BLUE, ORANGE)
_SQUARE, _PIECE = 72, 42
_MIDDLE_Y = 215


def draw(canvas: Canvas, game: Ur, state: int, player: int) -> None:
    rules, columns = game.rules, spaced(8, _SQUARE)
    own = [(columns[c], _MIDDLE_Y + (row - 1) * _SQUARE) for row, c in drawing.route(rules)]
    other = [(x, 2 * _MIDDLE_Y - y) for x, y in own]
    for route in (other, own):
        for step, square in enumerate(route, 1):
            canvas.box(square, _SQUARE, _SQUARE, WHITE)
            if rules.rosettes >> step & 1:
                canvas.text((square[0], square[1] - 5), "❁", 84, RED)
    for step, (x, y) in enumerate(own, 1):
        canvas.text((x - 24, y - 26), str(step), 12, FAINT)

    views = zip((player, 1 - player), ur.sides(state, player), (own, other), (1, -1), strict=True)
    for owner, side, route, downward in views:
        for step, square in enumerate(route, 1):
            if side >> step & 1:
                canvas.disc(square, _PIECE, _COLOURS[owner])
        y, name = _MIDDLE_Y + downward * 140, game.roles[owner]
        _pile(canvas, (50, y), ur.at_home(side), _COLOURS[owner])
        _pile(canvas, (410, y), ur.borne_off(rules, side), _COLOURS[owner])
        canvas.text((140, y + downward * 32), f"{name}: {ur.at_home(side)} at home", 16)
        canvas.text((500, y + downward * 32), f"{ur.borne_off(rules, side)} borne off", 16)
    canvas.text((WIDTH / 2, 440), drawing.status(state, game.roles), 26)


def _pile(canvas: Canvas, start: Point, pieces: int, colour: str) -> None:
    for piece in range(pieces):
        canvas.disc((start[0] + 30 * piece, start[1]), 26, colour)
