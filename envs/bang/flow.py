"""The order of play: each phase hands over to the rule that deals with it."""

from ludometer.envs.bang import actions, cards, damage, plays, responses, table, turn
from ludometer.envs.bang.history import tally_restraint
from ludometer.envs.bang.piles import discard
from ludometer.envs.bang.seating import clockwise
from ludometer.envs.bang.table import Table, rule


@rule
def _play(t: Table, action: int) -> None:
    if action == actions.PASS:
        tally_restraint(t)
        turn.discard_step(t)
    elif action == actions.USE_ABILITY:
        damage.start_sid(t)
    elif action < actions.AIM:
        plays.play_unaimed(t, action - actions.PLAY)
    else:
        aim, steps = actions.aim_and_steps(t.players, action)
        plays.play_aimed(t, actions.AIMED_KIND[aim], clockwise(t, t.turn, steps))


@rule
def _discard(t: Table, kind: int) -> None:
    if t.alive[t.asked]:
        discard(t, t.turn, kind)
        turn.discard_step(t)
    else:
        damage.bury(t, kind)


@rule
def _use_ability(t: Table, action: int) -> None:
    """Answer one of the questions that only some character is asked."""
    if t.phase == table.ASK_FIRST_CARD:
        turn.draw_first_card(t, action)
    elif t.phase == table.ASK_KIT:
        turn.put_back(t, action)
    elif t.phase == table.ASK_SID:
        damage.answer_as_sid(t, action)
    else:
        t.favourable = action == actions.USE_ABILITY
        t.phase = table.CHECKED


@rule
def apply_move(t: Table, move: int) -> None:
    """Make a legal move. `advance` must follow."""
    if t.phase == table.UNDEALT:
        turn.deal(t, move)
    elif t.phase == table.ASK_PLAY:
        _play(t, move)
    elif t.phase == table.ASK_RESCUE:
        damage.rescue(t, move)
    elif t.phase == table.ASK_STORE:
        plays.take_from_store(t, move - actions.TAKE)
    elif t.phase == table.ASK_PICK:
        plays.pick(t, move)
    elif t.phase >= table.ASK_FIRST_CARD:
        _use_ability(t, move)
    elif t.phase == table.ASK_DISCARD:
        _discard(t, move - actions.GIVE_UP)
    else:
        responses.answer(t, move)


@rule
def _settle_check(t: Table) -> None:
    if t.checking == cards.BARREL:
        responses.settle_barrel(t)
    elif t.checking == cards.JAIL:
        turn.settle_jail(t)
    else:
        turn.settle_dynamite(t)


@rule
def _settle_damage(t: Table) -> None:
    if t.phase == table.NEXT_RESCUE:
        damage.next_rescue(t)
    elif t.phase == table.AFTERMATH:
        damage.aftermath(t)
    elif t.phase == table.NEXT_BURIAL:
        damage.next_burial(t)
    else:
        damage.spoils(t)


@rule
def advance(t: Table) -> None:
    """Play on until somebody is asked or the game is over."""
    while t.phase >= table.FIRST_AUTOMATIC:
        if t.phase == table.RESUME_PLAY:
            turn.resume_play(t)
        elif t.phase == table.NEXT_TURN:
            turn.next_turn(t)
        elif t.phase == table.DYNAMITE_STEP:
            turn.check_if_in_play(t, cards.DYNAMITE, table.JAIL_STEP)
        elif t.phase == table.JAIL_STEP:
            turn.check_if_in_play(t, cards.JAIL, table.DRAW_STEP)
        elif t.phase == table.DRAW_STEP:
            turn.draw_step(t)
        elif t.phase == table.CHECKED:
            _settle_check(t)
        elif t.phase == table.NEXT_TARGET:
            responses.next_target(t)
        else:
            _settle_damage(t)
