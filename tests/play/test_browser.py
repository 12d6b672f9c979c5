"""Whole games in Chromium, by real clicks and key presses."""

import random

import pytest

from ludometer import make_game
from ludometer.play.roster import HUMAN, Entrant
from support.chromium import browser_tab
from support.games import shootout
from support.site import example, hosting, serving

pytestmark = pytest.mark.browser

# Each with the opponent, and what must be clicked on its table.
GAMES = {
    "blackjack": (lambda: make_game("blackjack"), None, "[data-place=deck], [data-place=hand]"),
    "blackjack2": (
        lambda: make_game("blackjack2"),
        "oracle",
        "[data-place=deck], [data-place=hand]",
    ),
    "ur": (lambda: make_game("ur", pieces=2), "oracle", ".square, .tray"),
    "ur_blitz": (lambda: make_game("ur_blitz", pieces=2), "random", ".square, .tray"),
    "ur_masters": (lambda: make_game("ur_masters", pieces=2), "random", ".square, .tray"),
    "bang": (lambda: make_game("bang", players=4), "scripted", ".card, .gunman"),
    "court": (lambda: example("court.py:Court"), "random", ".card, .area"),
    "connect_four": (lambda: example("connect_four.py:ConnectFour"), "random", ".cell"),
    "any_game": (lambda: shootout(render=lambda state, player: state), "oracle", None),
}
SETTLED = "['asked', 'over', 'pass', 'curtain', 'fault'].includes(room.dataset.stage)"


@pytest.fixture(scope="module")
def tab():
    with browser_tab() as tab:
        source = "if (location.host) localStorage.pace = 0"
        tab.call("Page.addScriptToEvaluateOnNewDocument", source=source)
        yield tab


@pytest.fixture
def page(tab):
    yield Page(tab)
    tab.open("about:blank", 1280)  # or it would go on asking a server that has gone


class Page:
    def __init__(self, tab):
        self.tab, self.evaluate = tab, tab.evaluate

    def wait_for(self, condition):
        script = f"""new Promise(done => {{
            const look = () => ({condition}) ? done() : setTimeout(look, 10); look() }})"""
        self.tab.call("Runtime.evaluate", expression=script, awaitPromise=True)

    @property
    def stage(self):
        self.wait_for(SETTLED)
        return self.evaluate("room.dataset.stage")

    def count(self, selector):
        return self.evaluate(f"document.querySelectorAll({selector!r}).length")

    def text(self, selector):
        return self.evaluate(f"document.querySelector({selector!r}).innerText")

    def centre(self, selector, nth=0):
        return self.evaluate(f"""(node => {{
            node.scrollIntoView({{block: "nearest"}});
            const box = node.getBoundingClientRect();
            return {{x: box.x + box.width / 2, y: box.y + box.height / 2}};
        }})(document.querySelectorAll({selector!r})[{nth}])""")

    def click_at(self, point, count=1):
        for kind in ("mousePressed", "mouseReleased"):
            self.tab.call(
                "Input.dispatchMouseEvent", type=kind, button="left", clickCount=count, **point
            )

    def click(self, selector, nth=0):
        self.click_at(self.centre(selector, nth))

    def follow(self, selector):
        self.tab.events.clear()
        self.click(selector)
        self.tab.wait_for_load()

    def press(self, key):
        code, text = {"Tab": (9, ""), "Enter": (13, "\r")}[key]
        for kind in ("keyDown", "keyUp"):
            self.tab.call(
                "Input.dispatchKeyEvent", type=kind, key=key, windowsVirtualKeyCode=code, text=text
            )


def dealt(name, people=1):
    make, opponent, _ = GAMES[name]
    host = hosting(make(), seed=3, hints=opponent in (None, "oracle"))
    others = [Entrant(opponent)] * (len(host.roster.prepared.game.roles) - people)
    return host, host.deal([*[Entrant(HUMAN)] * people, *others])


def own_moves(game):
    return [step.move for step in game.session.steps if step.mover in game.session.views]


@pytest.mark.parametrize("width", [1280, 390])
@pytest.mark.parametrize("name", GAMES)
def test_a_whole_game_by_clicking(page, name, width):
    (host, game), rng, pieces, on_table = dealt(name), random.Random(width), GAMES[name][2], 0
    with serving(host) as address:
        page.tab.open(f"{address}/at/{game.screens[0].key}", width)
        while page.stage == "asked":
            assert page.evaluate("document.documentElement.scrollWidth") <= width
            if live := page.count(".live"):
                on_table += bool(page.count(f".live:is({pieces})"))
                page.click(".live", rng.randrange(live))
            else:
                page.click(".option", rng.randrange(page.count(".option")))
        assert page.stage == "over"
        assert page.text("#status") == game.session.verdict([*game.session.views])
        assert on_table or not pieces
        page.wait_for("document.querySelector('.review')")
        assert bool(page.count(".plot path.luck")) == bool(host.roster.oracle)
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        requests = page.tab.announced("Network.requestWillBeSent")
        assert all(own["request"]["url"].startswith(address) for own in requests)
        assert not page.tab.announced("Log.entryAdded")
        assert not page.tab.announced("Runtime.exceptionThrown")


def test_bang_by_keyboard_alone(page):
    host, rng = hosting(make_game("bang", players=4), seed=1, hints=False), random.Random(0)
    with serving(host) as address:
        page.tab.open(address, 1280)
        while page.evaluate("document.activeElement.id") != "start":
            page.press("Tab")
        page.tab.events.clear()
        page.press("Enter")
        page.tab.wait_for_load()
        used = set()
        while page.stage == "asked":
            for _ in range(rng.randrange(2)):
                page.press("Tab")
            while not page.count(".live:focus, .option:focus"):
                page.press("Tab")
            used |= {own for own in (".card", ".gunman", ".option") if page.count(f"{own}:focus")}
            assert page.evaluate(
                "document.activeElement.ariaLabel ?? document.activeElement.innerText"
            )
            page.press("Enter")
        assert page.stage == "over"
        assert used == {".card", ".gunman", ".option"}


def test_a_double_click_a_reload_and_the_back_button(page):
    host, game = dealt("connect_four")
    with serving(host) as address:
        page.tab.open(table := f"{address}/at/{game.screens[0].key}", 1280)
        assert page.stage == "asked"
        # The top of the third column. The second click comes after the reply, as it may.
        for count in (1, 2):
            page.click_at(page.centre(".cell", 2), count)
            assert page.stage == "asked"
        assert own_moves(game) == [2]
        seen = page.evaluate("room.innerText"), page.count(".cell .disc")
        page.tab.open(table, 1280)
        assert page.stage == "asked"
        page.follow("nav a")
        assert page.evaluate("resume.href") == table
        page.tab.events.clear()
        page.evaluate("history.back()")
        page.tab.wait_for_load()
        assert page.stage == "asked"
        assert (page.evaluate("room.innerText"), page.count(".cell .disc")) == seen
        assert own_moves(game) == [2]


def test_hints_and_the_replay(page):
    host, game = dealt("ur")
    with serving(host) as address:
        page.tab.open(f"{address}/at/{game.screens[0].key}", 1280)
        while page.stage == "asked":
            page.click("#hint")
            page.wait_for("document.querySelector('.option.advised')")
            assert "best" in page.text(".option.advised")
            page.click(
                ".option:not(.advised)" if page.count(".option:not(.advised)") else ".option"
            )
        page.wait_for("document.querySelector('.mistake')")
        end = page.evaluate("table.innerHTML")
        page.click(".mistake")
        assert page.evaluate("table.innerHTML") != end
        assert "rolls" in page.text(".entry.now")
        page.follow("#again button")
        assert page.stage == "asked"
        assert game.next.screens[0].key in page.evaluate("location.href")


def test_passing_the_device_hides_each_hand_in_between(page):
    (host, game), stages = dealt("court", people=3), []
    with serving(host) as address:
        page.tab.open(f"{address}/at/{game.screens[0].key}", 390)
        while (stage := page.stage) != "over":
            stages.append(stage)
            assert bool(page.count(".card, .entry")) == (stage != "curtain")
            page.click(".option" if stage == "asked" else "#pass")
    assert "asked pass curtain asked" in " ".join(stages)
