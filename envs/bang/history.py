"""Tallies of who has harmed and helped whom: the public evidence about roles."""

from ludometer.envs.bang.seating import in_range
from ludometer.envs.bang.table import SHERIFF_SEAT, Table, one_more, rule


@rule
def tally_harm(t: Table, target: int) -> None:
    """The player whose turn it is aimed a hostile card, or Jesse Jones's ability."""
    if target == t.turn:
        return
    t.harmed[t.turn, target] = one_more(t.harmed[t.turn, target])
    if target == SHERIFF_SEAT:
        t.has_harmed_sheriff = True
    elif t.harmed[target, SHERIFF_SEAT]:
        t.avenged[t.turn] = one_more(t.avenged[t.turn])


@rule
def tally_help(t: Table, target: int) -> None:
    if target != t.turn:
        t.helped[t.turn, target] = one_more(t.helped[t.turn, target])


@rule
def tally_restraint(t: Table) -> None:
    """At the end of a turn's play: leaving the Sheriff alone is evidence too."""
    if t.turn != SHERIFF_SEAT and not t.has_harmed_sheriff and in_range(t, t.turn, SHERIFF_SEAT):
        t.spared[t.turn] = one_more(t.spared[t.turn])
