"""The exact regret of any function: here, a blackjack player who hits below 6."""

import ludometer

game = ludometer.make_game("blackjack")


def hit_below_six(decisions: ludometer.Decisions) -> list[int]:
    return [int(table.player < 6) for table in decisions.states]


figures = ludometer.evaluate(game, hit_below_six)["roles"]["player"]
print(f"win rate {figures['agent']:.6f}, regret {figures['regret']:.6f}")
