import csv
import json
import re
import socket
from itertools import product

import numpy as np
import pytest

from ludometer import OVER, InputError, make_game
from ludometer.cli.main import main
from ludometer.envs.bang import cards, table
from ludometer.envs.bang.kernels import table_of
from ludometer.envs.prepared import prepare
from ludometer.play.review import review
from ludometer.play.roster import HUMAN, Adviser, Entrant, Roster
from ludometer.play.server import listen
from ludometer.policy import generator_for, memory_for
from ludometer.records.rating.reading import read_matches
from ludometer.records.tables import Source
from ludometer.rules import Rules, pile, slot
from ludometer.rules.game import rows_of
from support.games import Drawn, shootout
from support.site import Visitor, example, hosting, site_of

HOSTILE = "<img src=x onerror='alert(1)'>"


def seated(host, *entrants, own_tabs=False):
    game, site = host.deal(entrants, own_tabs), site_of(host)
    return game, *(Visitor(site, screen) for screen in game.screens)


def against(host, opponent="random", role=None, name=""):
    others = len(host.roster.prepared.game.roles) - 1
    return seated(host, Entrant(HUMAN, name, role), *[Entrant(opponent)] * others)


def disguised_bang(game, state, person):
    """The hidden roles, others' cards, the deck's order and all later luck are changed."""
    t = table_of(state).copy()
    if t.phase == table.UNDEALT:
        return state
    seat = t.seat_of[person]
    others = [s for s in range(t.players) if s != seat and t.alive[s]]
    if t.phase != table.FINISHED:
        unknown = [s for s in others if s != table.SHERIFF_SEAT]
        t.role[unknown] = np.roll(t.role[unknown], 1)
    hidden = [table.HAND + s for s in others]
    if not (t.top_is_known and t.character[seat] == cards.KIT):
        hidden.append(table.DECK)
        t.deck[:] = np.roll(t.deck, 1)
    if t.phase == table.ASK_KIT and t.asked != seat:
        hidden.append(table.OFFER)
    held = [card for card in range(cards.CARDS) if t.place[card] in hidden]
    t.place[held] = np.roll(t.place[held], 7)
    t.luck ^= 1
    return t.tobytes()


@pytest.mark.medium
@pytest.mark.parametrize(("players", "seed"), [(4, 0), (5, 1), (7, 3)])
def test_all_that_a_seat_receives_of_bang_is_the_same_whatever_is_hidden(players, seed):
    """A second server is shown the same game with its secrets changed, and must say the same."""
    received = []
    for disguise in (False, True):
        host = hosting(make_game("bang", players=players), seed=seed, hints=False)
        game, me = against(host, "scripted")
        session, rng = game.session, np.random.default_rng(0)
        [(person, view)] = session.views.items()
        if disguise:
            wear_disguise(view, lambda state: disguised_bang(session.game, state, person))  # noqa: B023
            view.begin(session.steps[0].before)
            view.watch(session.steps[0], 1)
        me.get()
        while me.look()["stage"] == "asked":
            me.get("/hints")
            assert me.get("/review").status_code == 409
            me.move(rng)
        me.get("/review")
        received.append([text.replace(me.path, "") for text in me.received])
        assert len(me.events) == table_of(session.state).events
    assert received[0] == received[1]
    assert any("Role unknown" in text for text in received[0])


def wear_disguise(view, disguised):
    """From now on the view is handed only disguised states."""
    view.frames.clear()
    watch = view.watch
    view.watch = lambda step, steps: watch(
        step._replace(before=disguised(step.before), after=disguised(step.after)), steps
    )
    for name in ("words", "question", "clicks"):
        own = getattr(view, name)
        setattr(view, name, lambda state, *rest, own=own: own(disguised(state), *rest))


CARDS = ["Guard", "Priest", "Baron", "Maid", "Prince", "King", "Countess", "Princess"]


def named_cards(text):
    return set(re.findall(rf"\b({'|'.join(CARDS)})\b", text))


def held(session, state, name, player):
    [offset] = [own.offset for own in session.game.program.declarations if own.name == name]
    counts = rows_of([state])[0, offset + (len(CARDS) + 1) * player + 1 :]
    return {card for card, count in zip(CARDS, counts, strict=False) if count}


def unseen_cards(session, person):
    """From the true states: all but its hand, the discards, guesses, and what its Priest saw."""
    known, last = set(), None
    for step in session.steps:
        known |= held(session, step.after, "hand", person)
        known = known.union(*(held(session, step.after, "played", p) for p in range(3)))
        name, option = session.game.choices[step.move] if step.mover >= 0 else ("", "")
        known |= {option} if name == "guess" else set()
        if name == "target" and last == (person, "play", "Priest"):
            known |= held(session, step.before, "hand", option)
        last = step.mover, name, option
    return set(CARDS) - known


@pytest.mark.medium
def test_a_seat_receives_no_card_of_court_that_it_has_not_seen():
    host, secrets = hosting(example("court.py:Court"), hints=False), 0
    for seed in range(20):
        host.seed, rng = seed, np.random.default_rng(seed)
        game, me = against(host)
        session, [person] = game.session, game.session.views
        me.get()
        while True:
            is_over = me.look()["stage"] == "over"
            me.get("/review" if is_over else "/hints")
            # A Guard's guesses are offered, and name every card but the Guard.
            text = re.sub(r'"words":"guess: \w+"', "", "".join(me.received))
            unseen = unseen_cards(session, person)
            assert not named_cards(text) & unseen
            secrets += sum(bool(held(session, session.state, "hand", p) & unseen) for p in range(3))
            if is_over:
                break
            me.move(rng)
        for frame in me.frames:
            rivals = re.findall(r'(?s)aria-label="hand">(.*?)<small', frame["table"])[:-1]
            assert len(rivals) == 2
            assert not named_cards("".join(rivals))
    assert secrets > 20


class Sealed(Rules):
    """The first player makes as many secret choices as it likes, and the second then guesses."""

    def __init__(self):
        super().__init__(players=2)
        self.count = slot(range(4), per_player=True, seen_by="owner")

    def play(self):
        while self.count[0] < 3 and self.choose(0, "more", [True, False], secret=True):
            self.count[0] += 1
            self.roll(2, seen_by=0)
        right = self.choose(1, "guess", range(4)) == self.count[0]
        return [not right, right]

    def render(self, player):
        return "A sealed box"


@pytest.mark.medium
def test_secret_moves_cannot_even_be_counted():
    host, seen, frames = hosting(Sealed(), hints=False), set(), set()
    for count in range(3):
        entrants = Entrant(HUMAN, "Ada", "first"), Entrant(HUMAN, "Bo", "second")
        _, ada, bo = seated(host, *entrants, own_tabs=True)
        for more in [True] * count + [False]:
            bo.look()
            [option] = [own for own in ada.look()["options"] if own["words"] == f"more: {more}"]
            ada.send(action=option["action"])
        bo.look()
        frames.add(len(bo.frames))
        seen.add(tuple(dict.fromkeys(bo.received)))
    # It was asked more often, and told nothing more.
    assert len({(replies[0], replies[-1]) for replies in seen}) == 1
    assert max(map(len, seen)) == 3
    assert len(frames) == 1


@pytest.fixture(scope="module")
def host():
    return hosting(make_game("ur", pieces=2), hints=False)


@pytest.fixture
def duel(host):
    host.seed = 0
    entrants = Entrant(HUMAN, "Ada", "first"), Entrant(HUMAN, "Bo", "second")
    game, *visitors = seated(host, *entrants, own_tabs=True)
    while [own.look()["stage"] for own in visitors].count("asked") != 1:
        pass
    return game, *sorted(visitors, key=lambda own: own.report["stage"])


def test_a_move_counts_once_and_only_from_its_own_seat(duel):
    game, mover, other = duel
    turn, action = mover.report["turn"], mover.report["options"][0]["action"]
    before = len(game.session.steps)
    for visitor, fields in [(other, {"action": action}), (mover, {"action": 99}), (mover, {})]:
        visitor.send(**fields)
        assert (visitor.status, len(game.session.steps)) == (409, before)
    mover.send(action=action)
    while mover.look()["stage"] != "asked":
        if other.look()["stage"] == "asked":
            other.move(np.random.default_rng(0))
    before = len(game.session.steps)
    mover.send(action=mover.report["options"][0]["action"], turn=turn)
    assert (mover.status, len(game.session.steps)) == (409, before)


def test_one_seats_address_leads_to_no_other(duel):
    game, mover, other = duel
    pages = [mover.get().text, mover.client.get("/").text, *mover.received]
    assert not any(key in page for key, page in product([other.path[4:], game.key], pages))
    assert mover.client.get(f"/seats/{mover.path[4:]}").status_code == 404
    assert mover.client.get(f"{mover.path}x/state").status_code == 404
    assert other.path in mover.client.get(f"/seats/{game.key}").text


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "games.example"},
        {"Host": "localhost.games.example"},
        {"Origin": "http://games.example"},
        {"Origin": "http://localhost:9"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_other_hosts_and_sites_are_refused(duel, headers):
    game, mover, _ = duel
    move = {"turn": mover.report["turn"], "action": mover.report["options"][0]["action"]}
    before = len(game.session.steps)
    assert mover.client.post(f"{mover.path}/move", data=move, headers=headers).status_code in (
        400,
        403,
    )
    assert mover.client.get(f"{mover.path}/state", headers=headers).status_code in (400, 403)
    assert len(game.session.steps) == before
    assert mover.client.post(f"{mover.path}/move", data=move).status_code == 200


def test_it_listens_on_loopback_and_says_if_the_port_is_taken():
    site = site_of(hosting("blackjack", hints=False))
    server = listen(site, 0)
    assert server.socket.getsockname()[0] == "127.0.0.1"
    server.server_close()
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(InputError, match="port=0"):
        listen(site, taken.getsockname()[1])


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"player1": "mine.py:play"}, "not one of the players on offer"),
        ({"player0": "random"}, "at least one person"),
        ({"role0": "first", "role1": "first"}, "many players have the role"),
        ({"role0": "banker"}, "role"),
        ({"player1": HUMAN, "name0": "Ada", "name1": "ADA "}, "players are called"),
        ({"name0": "Ada & Bo"}, "cannot be a name"),
    ],
)
def test_a_bad_form_is_shown_again(host, fields, message):
    form, games = {"player0": HUMAN, "player1": "random", **fields}, len(host.games)
    reply = site_of(host).app.test_client().post("/", data=form)
    assert (reply.status_code, len(host.games)) == (422, games)
    assert message in re.search('class="error".*', reply.text)[0]


class Hostile(Rules):
    def __init__(self):
        super().__init__(roles=(HOSTILE, "b"))
        self.hand = pile({HOSTILE: 1, "plain": 1})
        self.board = slot([HOSTILE, 0, 1], shape=(1, 2))

    def play(self):
        won = self.choose(0, HOSTILE, self.hand) == HOSTILE
        self.board[0, 0] = 0
        return [won, not won]

    def render(self, player):
        return HOSTILE


@pytest.mark.medium
def test_names_stay_text():
    game, me = against(hosting(Hostile()), role=HOSTILE, name=HOSTILE[:30])
    me.look()
    me.send(action=me.report["options"][1]["action"])
    pages = [
        me.get("/review").text,
        me.client.get("/").text,
        me.client.get(f"/seats/{game.key}").text,
    ]
    for page in [*pages, *(frame["table"] for frame in me.frames)]:
        assert "&lt;img" in page
        assert "<img" not in page


def test_a_rules_bug_ends_its_game_and_no_other():
    def render(state, player):
        return 1 / 0 if broken else "fine"

    broken, host = False, hosting(shootout(render=render), hints=False)
    _, me = against(host, role="first")
    me.look()
    broken = True
    assert me.play_out(np.random.default_rng(0))["stage"] == "fault"
    assert re.search(r"rules bug .*ZeroDivisionError.*test_server\.py", me.report["status"])
    broken = False
    assert against(host)[1].play_out(np.random.default_rng(0))["stage"] == "over"


def test_a_game_is_dealt_before_a_long_solve_and_takes_up_the_oracle_later(monkeypatch):
    monkeypatch.setattr("ludometer.oracle.quick.is_quick", lambda _: False)
    host = hosting(shootout())
    game, me = against(host, role="first")
    assert host.roster.strongest != "oracle"
    assert not me.look()["has_hints"]
    host.roster.solve()
    assert host.roster.strongest == "oracle"
    assert me.look()["has_hints"]
    hints = me.get("/hints").json["hints"]
    assert [hints[action]["words"] for action in "01"] == ["wins 66.67%  best", "wins 50.00%"]
    me.send(action=1)
    me.play_out(np.random.default_rng(0))
    found = review(game.session, 0, host.roster)
    assert [point.share for point in found.points[:3]] == pytest.approx([2 / 3, 2 / 3, 1 / 2])
    assert found.points[-1].share == game.session.outcomes[0]
    assert "−16.7%" in me.get("/review").text


@pytest.mark.medium
def test_a_trained_player_advises_without_changing_the_dice(monkeypatch):
    def first_action(decisions):
        generator_for(decisions).random(5)
        return decisions.masks.argmax(axis=1)

    first_action.samples, games = True, []
    monkeypatch.setattr("ludometer.play.roster.Roster.oracle", None)
    for asks in (False, True):
        host = hosting(make_game("ur", pieces=2))
        host.roster.adviser = Adviser("coach", first_action)
        game, me = against(host)
        while me.look()["stage"] == "asked":
            first, *_, last = (own["action"] for own in me.report["options"])
            if asks:
                hint = {"words": "coach plays this", "is_advised": True}
                assert me.get("/hints").json["hints"] == {str(first): hint}
            me.send(action=last)
        games.append(game.session.steps)
    assert games[0] == games[1]
    assert "Moves that coach would have played otherwise" in me.get("/review").text


def test_a_hidden_games_render_tells_what_others_did():
    graph = {"start": (1, ["bet"]), "bet": (0, ["end", "end"]), "end": (OVER, (1, 0))}
    game = Drawn(graph, perfect_information=False)
    game.render = lambda state, player: f"Your card is 2\nSo far: {state}"
    _, me = against(hosting(game, hints=False), role="first")
    me.look()
    assert me.events == ["So far: bet"]


@pytest.fixture
def unsolved(monkeypatch):
    monkeypatch.setattr("ludometer.oracle.quick.is_quick", lambda _: False)


ENDS = {"won": (OVER, (1, 0)), "lost": (OVER, (0, 1))}


@pytest.mark.parametrize("is_open", [True, False])
def test_without_an_oracle_the_chart_is_of_games_played_out(unsolved, is_open):
    graph = {0: (0, [1, "lost"]), 1: (1, ["won", "lost"]), **ENDS}
    host = hosting(Drawn(graph, perfect_information=is_open))
    game, me = against(host, role="first")
    me.look()
    assert me.get("/review").status_code == 409
    me.send(action=0)
    me.look()
    found = host.review(game, 0)
    for point, truth in zip(found.points[:-1], (1 / 4, 1 / 2), strict=True):
        assert truth - 0.2 < point.interval[0] < truth < point.interval[1] < truth + 0.2
    assert found.split is None
    assert "if random played every seat" in (page := me.get("/review").text)
    assert ("hindsight" in page) != is_open


def test_a_game_that_stalls_when_played_out_is_not_charted_as_lost(unsolved):
    host = hosting(Drawn({0: (0, [0, "won", "lost"]), **ENDS}))
    host.roster.adviser = Adviser("idler", lambda decisions: np.zeros(len(decisions), int))
    game, me = against(host, role="first")
    me.look()
    me.send(action=1)
    assert [point.share for point in host.review(game, 0).points] == [1]


@pytest.mark.medium
def test_bangs_chart_does_not_know_the_order_of_the_deck():
    host = hosting(make_game("bang", players=4))
    game, me = against(host, "scripted")
    me.play_out(np.random.default_rng(0))
    [(person, view)], engine = game.session.views.items(), host.roster.prepared.engine
    old = table_of(state := game.session.steps[0].after)
    codes = view.reshuffled(engine, engine.encode([state] * 2), np.random.default_rng(0))
    tables, size = [old, *map(table_of, engine.decode(codes))], old.count[table.DECK]
    assert len({t.deck.tobytes() for t in tables}) == len({t.luck for t in tables}) == 3
    assert all({*t.deck[:size]} == {*old.deck[:size]} for t in tables)
    assert all((t.place == old.place).all() for t in tables)
    found = host.review(game, person)
    assert "if scripted played" in found.title
    assert len(found.points) > 10
    assert 0 < found.points[0].share < 1


def test_an_adviser_with_a_memory_is_shown_each_of_the_persons_moves_once(unsolved):
    def counter(decisions):
        memory, places = memory_for(counter, decisions, ())
        memory[places] += 1
        return np.where(memory[places] == 3, 1, 0)

    counter.samples, counter.on_forced = True, counter
    host = hosting(Drawn({0: (0, [1]), 1: (0, [2, "lost"]), 2: (0, ["lost", "won"]), **ENDS}))
    host.roster.adviser = Adviser("counter", counter)
    game, me = against(host, role="first")
    for advised in "01":
        me.look()
        assert [[*me.get("/hints").json["hints"]] for _ in range(3)] == [[advised]] * 3
        me.send(action=int(advised))
    assert not host.review(game, 0).mistakes


@pytest.mark.parametrize("is_open", [True, False])
def test_a_hint_that_fails_neither_ends_the_game_nor_tells_a_secret(unsolved, is_open):
    def broken(decisions):
        raise InputError("failed at the ace")

    host = hosting(Drawn({0: (0, ["won", "lost"]), **ENDS}, perfect_information=is_open))
    host.roster.adviser = Adviser("coach", broken)
    _, me = against(host, role="first")
    me.look()
    reply = me.get("/hints")
    assert (reply.status_code, "the ace" in reply.text) == (422, is_open)
    assert me.send(action=0)["status"] == "You win."


def test_people_at_one_device_see_their_roles_and_each_gets_a_review(capsys):
    host = hosting(Drawn({0: (0, ["lost", "won"]), **ENDS}, perfect_information=False))
    game, me = seated(host, Entrant(HUMAN, "Ada", "first"), Entrant(HUMAN, "Bo"))
    me.play_out(np.random.default_rng(0))
    assert re.findall(r"<b>(\w+)</b><small>(\w*)", me.frames[0]["table"]) == [
        ("Ada", "first"),
        ("Bo", ""),
    ]
    assert re.findall(r"Review for (\w+)", me.get("/review").text) == ["Ada", "Bo"]
    for _ in range(2):
        me.client.post(f"{me.path}/again")
    assert capsys.readouterr().err.count(game.next.screens[0].key) == 1


@pytest.mark.medium
def test_the_rungs_of_an_analysis_are_offered_but_no_code_that_it_names(tmp_path):
    assert main(["analyse", "game=blackjack", "effort=0.01", f"out={tmp_path}"]) == 0
    result = json.loads((file := tmp_path / "result.json").read_text())
    rungs = [*result["depth"]["ladder"]]
    result["depth"]["ladder"].append(rungs[0] | {"policy": "mine.py:play"})
    file.write_text(json.dumps(result))
    offered = Roster(prepare("blackjack"), [f"{tmp_path}@0.8"], hints=False).offered
    assert all(offered[rung["policy"]].startswith(f"{rung['label']}, Elo ") for rung in rungs)
    assert "mine.py:play" not in offered
    with pytest.raises(InputError, match="is an analysis of"):
        Roster(prepare(make_game("blackjack", ranks=5)), [str(tmp_path)], hints=False)


class Grid(Rules):
    def __init__(self):
        super().__init__(players=3)
        self.board = slot([None, *self.players], shape=(2, 3))
        self.hand = pile({"axe": 1, "bow": 1}, per_player=True)
        self.shop = pile({"axe": 2, "bow": 2})

    def play(self):
        self.board[0, 0] = 0
        self.board[divmod(self.choose(0, "mark", range(1, 6)), 3)] = 0
        old, new = self.choose(0, "slide", [((0, 0), (1, 1)), ((0, 0), (0, 2))])
        self.board[old], self.board[new] = None, 0
        self.choose(0, "accuse", [other for other in self.players if other])
        self.choose(0, "bid", [0, 1, 2])
        self.shop.remove(self.choose(0, "buy", self.shop))
        self.hand[0].clear()
        return [1, 0, 0]


@pytest.mark.medium
def test_rules_are_clicked_by_cell_path_player_and_card():
    _, me = against(hosting(Grid(), hints=False), role="first")
    offered = []
    while me.look()["stage"] == "asked":
        offered.append({own["words"]: own["path"] for own in me.report["options"]})
        me.send(action=me.report["options"][0]["action"])
    assert offered == [
        {f"mark: {cell}": [f"0-None-{cell}"] for cell in range(1, 6)},
        {"slide: 0 0 1 1": ["0-None-0", "0-None-4"], "slide: 0 0 0 2": ["0-None-0", "0-None-2"]},
        {"accuse: second": ["seat-1"], "accuse: third": ["seat-2"]},
        {"bid: 0": [], "bid: 1": [], "bid: 2": []},
        {"buy: axe": ["2-None-0"], "buy: bow": ["2-None-1"]},
    ]
    assert "first chooses accuse: second" in me.events
    assert me.events[-2:] == ["first chooses buy: axe", "hand of first loses axe, bow"]


def logged(out, make, games, *entrants):
    """The wins of each name, as the sessions know them."""
    host, wins = hosting(make(), hints=False, out=out), {}
    for seed in range(games):
        host.seed = seed
        game, me = seated(host, *entrants)
        me.play_out(np.random.default_rng(seed))
        me.look()
        for seat, outcome in zip(game.session.seats, game.session.outcomes, strict=True):
            wins[seat.name] = wins.get(seat.name, 0) + (outcome == 1)
    return wins


def drawn_game():
    ends = {"won": (OVER, (1, 0)), "drawn": (OVER, (0.5, 0.5)), "both": (OVER, (1, 1))}
    return Drawn({0: (0, ["won", "drawn", "both"]), **ends})


@pytest.mark.medium
@pytest.mark.parametrize(
    ("make", "games", "others"),
    [
        (lambda: make_game("ur", pieces=1), 3, [HUMAN]),
        (lambda: make_game("bang"), 3, [HUMAN, "scripted", "scripted", "random"]),
        (lambda: example("court.py:Court"), 3, ["random", "random"]),
        (lambda: make_game("blackjack"), 3, []),
        (drawn_game, 12, [HUMAN]),
    ],
    ids=["ur", "bang", "court", "alone", "draws"],
)
def test_grade_and_rate_read_the_log_as_it_is(tmp_path, capsys, make, games, others):
    entrants = Entrant(HUMAN, "Zoë"), *(Entrant(own, "Bo" * (own == HUMAN)) for own in others)
    wins = logged(out := tmp_path / "tests.csv", make, games, *entrants)
    capsys.readouterr()
    assert main(["grade", str(out), "--json"]) == 0
    graded = json.loads(capsys.readouterr().out)
    assert graded["games"] == games
    assert {name: graded["players"][name]["wins"] for name in wins} == wins
    assert main(["rate", str(out), "--json"]) == 0
    assert set(json.loads(capsys.readouterr().out)["ratings"]) - {"the house"} == set(wins)


def test_rate_compares_winners_with_losers_only(tmp_path):
    rows = [
        f"1,{name},{won},yes" for name, won in zip("ABCD", ["yes", "yes", "no", "no"], strict=True)
    ]
    (log := tmp_path / "log.csv").write_text("\n".join(["game,player,won,any winners", *rows]))
    matches = read_matches(Source(log)).matches
    assert set(matches) == {
        (winner, loser, 1, 0, 0, False, 2 / 4) for winner, loser in product("AB", "CD")
    }


def test_a_log_keeps_formulas_out_and_other_files_whole(tmp_path):
    logged(tmp_path, lambda: "blackjack", 1, Entrant(HUMAN, "=1"))
    with (log := tmp_path / "games.csv").open() as file:
        assert next(csv.DictReader(file))["player"] == "'=1"
    with pytest.raises(InputError, match='is a log of "blackjack"'):
        hosting("blackjack2", out=log, hints=False)
    log.write_text("my,own\n")
    with pytest.raises(InputError, match="not a log that `play` wrote"):
        hosting("blackjack", out=log, hints=False)
    assert log.read_text() == "my,own\n"
