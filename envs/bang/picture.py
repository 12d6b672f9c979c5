"""Bang!: the seats around a table, with only what the viewer may know."""

from math import cos, sin, tau

from ludometer.envs.adapters.canvas import BLUE, FAINT, INK, PAPER, RED, WHITE, WIDTH, Canvas, Point
from ludometer.envs.bang import table, text
from ludometer.envs.bang.game import Bang
from ludometer.envs.bang.kernels import table_of

_SEAT_WIDTH, _SEAT_HEIGHT = 156, 74
_CENTRE_Y, _RADIUS_X, _RADIUS_Y = 196, 238, 154


def draw(canvas: Canvas, game: Bang, state: bytes, player: int) -> None:
    t = table_of(state)
    observer = int(t.seat_of[player])
    for seat in range(game.players):
        angle = tau * (seat - observer) / game.players
        at = (WIDTH / 2 - _RADIUS_X * sin(angle), _CENTRE_Y + _RADIUS_Y * cos(angle))
        is_asked = seat == t.asked and t.phase != table.FINISHED
        _seat(canvas, at, text.seat_row(t, observer, seat), bool(t.alive[seat]), is_asked)
    piles, *own_cards = text.card_lines(t, observer)
    for row, line in enumerate(piles.rstrip(".").split(". ")):
        canvas.text((WIDTH / 2, _CENTRE_Y - 10 + 20 * row), line, 14, FAINT, max_width=300)
    for row, line in enumerate([*own_cards, text.status(t)]):
        canvas.text((WIDTH / 2, 412 + 24 * row), line, 16)


def _seat(canvas: Canvas, at: Point, row: list[str], is_alive: bool, is_asked: bool) -> None:
    number, character, role, life, hand, _, in_play = row
    ink = INK if is_alive else FAINT
    canvas.box(
        at, _SEAT_WIDTH, _SEAT_HEIGHT, WHITE if is_alive else PAPER, RED if is_asked else ink
    )
    lines = (
        (f"{number} {role}", ink),
        (character, ink),
        (f"♥ {life}  hand {hand}", RED) if is_alive else (life, ink),
        (in_play, BLUE),
    )
    for place, (words, colour) in enumerate(lines):
        canvas.text((at[0], at[1] - 25 + 17 * place), words, 13, colour, max_width=_SEAT_WIDTH - 8)
