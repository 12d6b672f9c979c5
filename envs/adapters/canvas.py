"""A frame to draw on, and the picture of a game that has only its text."""

import textwrap
from functools import cache
from pathlib import Path
from pkgutil import resolve_name

import matplotlib
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from ludometer.envs.registry import registration
from ludometer.game import Game, State, render
from ludometer.support.text import printable

Frame = NDArray[np.uint8]
Point = tuple[float, float]

# Every frame of a video must have one size, and encoders want multiples of 16.
WIDTH, HEIGHT = 640, 480
PAPER, WHITE, INK, FAINT = "#f4efe4", "#ffffff", "#222222", "#857c6c"
BLUE, ORANGE, RED = "#0072b2", "#e69f00", "#c0392b"

_MARGIN = 16
_SMALLEST, _LARGEST = 7, 28
# Of the typeface, as shares of its size.
_CHARACTER_WIDTH, _LINE_HEIGHT = 0.61, 1.25


class Canvas:
    """Shapes are placed by their centres."""

    def __init__(self) -> None:
        self._image = Image.new("RGB", (WIDTH, HEIGHT), PAPER)
        self._pen = ImageDraw.Draw(self._image)

    def box(self, at: Point, width: float, height: float, fill: str, edge: str = INK) -> None:
        self._pen.rounded_rectangle(_corners(at, width, height), 6, fill, edge, 2)

    def disc(self, at: Point, diameter: float, fill: str) -> None:
        self._pen.ellipse(_corners(at, diameter, diameter), fill, INK, 2)

    def text(
        self,
        at: Point,
        words: str,
        size: int,
        ink: str = INK,
        *,
        max_width: float = WIDTH - 2 * _MARGIN,
    ) -> None:
        """One line, made smaller if it would be wider than `max_width`."""
        fitting = int(max_width / (_CHARACTER_WIDTH * max(len(words), 1)))
        self._pen.text(at, words, ink, _font(max(min(size, fitting), _SMALLEST)), "mm")

    def page(self, text: str) -> None:
        """Lines as a terminal shows them, as large as fits."""
        lines = [printable(line.expandtabs()) for line in text.splitlines()]
        for size in range(_LARGEST, _SMALLEST - 1, -1):
            columns = int((WIDTH - 2 * _MARGIN) / (_CHARACTER_WIDTH * size))
            rows = int((HEIGHT - 2 * _MARGIN) / (_LINE_HEIGHT * size))
            if len(lines) <= rows and all(len(line) <= columns for line in lines):
                break
        folded = [part for line in lines for part in textwrap.wrap(line, columns) or [""]]
        for row, line in enumerate(folded[:rows]):
            self._pen.text((_MARGIN, _MARGIN + row * _LINE_HEIGHT * size), line, INK, _font(size))

    def frame(self) -> Frame:
        """Height × width × red, green and blue."""
        return np.array(self._image)


def picture(game: Game, state: State, player: int) -> Frame:
    """A state as `player` may see it."""
    canvas = Canvas()
    resolve_name(registration(game).picture)(canvas, game, state, player)
    return canvas.frame()


def draw_text(canvas: Canvas, game: Game, state: State, player: int) -> None:
    """The picture of a game that has none of its own."""
    canvas.page(render(game, state, player))


def spaced(count: int, pitch: float, max_width: float = WIDTH - 2 * _MARGIN) -> list[float]:
    """Centres for a row of things across the frame, closer together if they would not fit."""
    pitch = min(pitch, max_width / max(count, 1))
    return [WIDTH / 2 + (place - (count - 1) / 2) * pitch for place in range(count)]


def _corners(at: Point, width: float, height: float) -> tuple[float, float, float, float]:
    return at[0] - width / 2, at[1] - height / 2, at[0] + width / 2, at[1] + height / 2


@cache
def _font(size: int) -> ImageFont.FreeTypeFont:
    # Matplotlib ships it, so it is there on a machine with no fonts.
    file = Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSansMono.ttf")
    return ImageFont.truetype(file, size)
