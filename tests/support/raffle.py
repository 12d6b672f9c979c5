"""A game whose players' ratings can be worked out by hand, at a table of any size."""

from ludometer import CHANCE, OVER


class Raffle:
    """Each player takes one ticket or three, and a team holds the mean of its players'.

    One ticket is drawn. So three tickets beat one at odds of 3 to 1.
    """

    perfect_information = True
    num_actions = 2

    def __init__(self, teams=(0, 1)):
        self.teams, self.roles = teams, tuple(f"seat {seat}" for seat in range(len(teams)))

    def start(self):
        return (), None

    def mover(self, state):
        tickets, winner = state
        if len(tickets) < len(self.teams):
            return len(tickets)
        return CHANCE if winner is None else OVER

    def actions(self, state):
        return [0, 1]

    def chances(self, state):
        held = [n / self.teams.count(team) for n, team in zip(state[0], self.teams, strict=True)]
        return [(seat, own / sum(held)) for seat, own in enumerate(held)]

    def step(self, state, move):
        if self.mover(state) == CHANCE:
            return state[0], self.teams[move]
        return (*state[0], 1 + 2 * move), None

    def outcome(self, state):
        return [team == state[1] for team in self.teams]

    def observe(self, state, player):
        return [player, *state[0], *[0] * (len(self.teams) - len(state[0]))]
