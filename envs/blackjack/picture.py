"""Blackjack: both sums against the limit, and the cards that are left."""

from ludometer.envs.adapters.canvas import BLUE, FAINT, ORANGE, RED, WHITE, WIDTH, Canvas, spaced
from ludometer.envs.blackjack.game import Blackjack, Deal, Phase


def draw(canvas: Canvas, game: Blackjack, table: Deal, player: int) -> None:
    hands = (("player", table.player, BLUE), ("dealer", table.dealer, ORANGE))
    for x, (name, total, colour) in zip(spaced(2, 240), hands, strict=True):
        canvas.text((x, 45), name, 24)
        canvas.box((x, 145), 150, 150, colour)
        canvas.text((x, 145), str(total), 72, WHITE, max_width=140)
        if total > game.bust_above:
            canvas.text((x, 240), "bust", 22, RED)
    canvas.text((WIDTH / 2, 275), f"bust above {game.bust_above}", 18, FAINT)

    if table.phase is Phase.FINISHED:
        canvas.text((WIDTH / 2, 370), game.render(table, player).splitlines()[-1], 32)
        return
    width = min(60, 520 / game.ranks)
    for rank, (x, left) in enumerate(zip(spaced(game.ranks, 80), table.deck, strict=True), 1):
        if left:
            canvas.box((x, 360), width, 84, WHITE)
            canvas.text((x, 360), str(rank), 30, max_width=width - 8)
            canvas.text((x, 425), f"×{left}", 18, FAINT)
