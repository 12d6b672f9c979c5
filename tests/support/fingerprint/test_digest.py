"""A game's digest changes with what its rules do and read, and with nothing else."""

import os
import subprocess
import sys
from textwrap import dedent, indent

import pytest

from ludometer import make_game, prepare
from ludometer.support.fingerprint.digest import fingerprint

pytestmark = pytest.mark.medium

# One of 10,000 cards is drawn, and only card 9,999 asks `rare`. So play does not find an edit.
GAME = """
import csv, dataclasses, enum, functools, json, typing
from collections import defaultdict
from pathlib import Path

import numpy as np

HERE = Path(__file__).parent

def read(path):
    with open(path) as file:
        return {{name: float(value) for name, value in csv.reader(file)}}

{module}

class Cards:
    '''A docstring.'''
    roles, num_actions, perfect_information = ("solo",), 1, True
    def start(self): return ()
    def mover(self, state): return -2 if len(state) == 4 else -1
    def chances(self, state): return [(digit, 0.1) for digit in range(10)]
    def actions(self, state): return [0]
    def step(self, state, move): return (*state, move)
    def observe(self, state, player): return [len(state)]
    def outcome(self, state):
        '''Another.'''
        return [self.rare("bomb") if state == (9, 9, 9, 9) else 0]  # a comment
{members}
"""
FILES = {
    "cards.csv": "dud,0\nbomb,0.25\n",
    "data/deck_2.json": '{"bomb": 0.25}',
    "stats_of_cards.py": "BOMB = 0.25\n",
}
# Each way to hold the number 0.25: the module's code, the class's members, and the file to edit.
WAYS = {
    "literal": ("", "def rare(self, card): return 0.25", "game.py"),
    "eager table": (
        "TABLE = read(HERE / 'cards.csv')",
        "def rare(self, card): return TABLE[card]",
        "cards.csv",
    ),
    "table of the constructor": (
        "",
        """
        def __init__(self): self._table = {}; self._fill()
        def _fill(self): self._table.update(read(HERE / 'cards.csv'))
        def rare(self, card): return self._table[card]
        """,
        "cards.csv",
    ),
    "lazy attribute": (
        "",
        """
        table = None
        def rare(self, card):
            if self.table is None:
                self.table = read(Path(__file__).with_name('cards.csv'))
            return self.table[card]
        """,
        "cards.csv",
    ),
    "lazy global": (
        """
        TABLE, FILE = None, str(HERE / 'cards.csv')
        def table():
            global TABLE
            TABLE = TABLE or read(FILE)
            return TABLE
        """,
        "def rare(self, card): return table()[card]",
        "cards.csv",
    ),
    "cached function": (
        """
        @functools.cache
        def deck(number): return json.loads((HERE / 'data' / f'deck_{number}.json').read_text())
        """,
        "def rare(self, card): return deck(2)[card]",
        "data/deck_2.json",
    ),
    "cached property": (
        "",
        """
        @functools.cached_property
        def decks(self): return [json.loads(p.read_text()) for p in HERE.glob('data/*.json')]
        def rare(self, card): return self.decks[0][card]
        """,
        "data/deck_2.json",
    ),
    "helper that is made late": (
        """
        import os
        class Deck:
            def __init__(self):
                print('Loading')
                with open(os.path.join(os.path.dirname(__file__), 'cards.csv')) as file:
                    self.rows = dict(csv.reader(file))
        """,
        """
        def rare(self, card):
            if not hasattr(self, 'deck'):
                self.deck = Deck()
            return float(self.deck.rows[card])
        """,
        "cards.csv",
    ),
    "imported constant": (
        "from stats_of_cards import BOMB",
        "def rare(self, card): return BOMB",
        "stats_of_cards.py",
    ),
    "imported module": (
        "import stats_of_cards",
        "def rare(self, card): return getattr(stats_of_cards, card.upper())",
        "stats_of_cards.py",
    ),
    "import in a rule": (
        "",
        """
        def rare(self, card):
            from stats_of_cards import BOMB
            return BOMB
        """,
        "stats_of_cards.py",
    ),
    "memos": (
        """
        from stats_of_cards import BOMB
        SEEN = []
        def memoised(function):
            known = {}
            def wrapper(*key):
                if key not in known:
                    known[key] = function(*key)
                return known[key]
            return wrapper
        @memoised
        def worth(card, _memo={}): return _memo.setdefault(card, BOMB)
        """,
        """
        calls = 0
        def __init__(self): self.known, self.counts = {}, defaultdict(int)
        def rare(self, card):
            SEEN.append(card)
            Cards.calls += 1
            type(self).last = card
            self.counts[card] += 1
            known = self.known
            known[len(card) if card else str(card).upper()] = value = worth(card)
            return value
        """,
        "stats_of_cards.py",
    ),
    "first value of a memo": (
        "MEMO = {'bomb': 0.25}",
        "def rare(self, card): return MEMO.setdefault(card, 0)",
        "game.py",
    ),
    "copies that are changed": (
        """
        from stats_of_cards import BOMB
        DECK = [0, BOMB]
        @dataclasses.dataclass
        class Card:
            worth: float
            def update(self): return self.worth
            def spend(self): self.worth -= self.worth
        """,
        """
        def __init__(self): self.card = Card(DECK[1])
        def rare(self, card):
            dataclasses.replace(self.card).spend()
            return self.card.update()
        """,
        "stats_of_cards.py",
    ),
    "slices that are changed": (
        "from stats_of_cards import BOMB\nDECK = [0, BOMB]",
        """
        def rare(self, card, deck=DECK):
            hand, deck = DECK[:], list(deck)
            hand[0] = deck.pop()
            return hand.pop()
        """,
        "stats_of_cards.py",
    ),
    "sets, cycles and arrays": (
        """
        from stats_of_cards import BOMB
        class Suit(enum.Enum):
            RED, BLACK = 'r', 'b'
        class Card(typing.NamedTuple):
            suit: Suit
            worth: object = None
        class Room:
            __slots__ = ('card', 'doors')
        ROOMS = {name: Room() for name in {'bomb', 'hall', 'attic', 'cellar'}}
        for name, room in ROOMS.items():
            room.card = Card(Suit.RED, np.array([BOMB * (name == 'bomb')]))
            room.doors = set(ROOMS.values()) - {room}
        """,
        "def rare(self, card): return ROOMS[card].card.worth[0] * (card in {'bomb', 'x', 'y'})",
        "stats_of_cards.py",
    ),
    "effects by name": (
        "",
        """
        def rare(self, card): return getattr(self, f'play_{card}')()
        def play_bomb(self): return read(HERE / 'cards.csv')['bomb']
        """,
        "cards.csv",
    ),
    "a log beside the rules": (
        "from stats_of_cards import BOMB\nLOG = HERE / 'log.txt'",
        """
        def rare(self, card):
            with LOG.open('a') as log:
                log.write(card)
            return BOMB
        """,
        "stats_of_cards.py",
    ),
}


@pytest.fixture(autouse=True)
def _own_imports(monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    yield
    sys.modules.pop("stats_of_cards", None)


def write(folder, way):
    module, members, _ = WAYS[way]
    source = GAME.format(module=dedent(module), members=indent(dedent(members), "    "))
    (folder / "data").mkdir(parents=True)
    for name, text in (FILES | {"game.py": source}).items():
        (folder / name).write_text(text)
    return f"{folder / 'game.py'}:Cards"


def replace(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


def digest(game):
    return prepare(game).identity.rules_version


@pytest.mark.parametrize("way", WAYS)
def test_only_an_edit_to_the_rare_card_changes_the_digest(way, tmp_path):
    path = write(tmp_path, way)
    game = make_game("custom", path=path)
    first = digest(game)
    assert game.outcome((9, 9, 9, 9)) == [0.25]
    assert digest(game._rules) == first, "play has filled its caches"

    replace(tmp_path / "game.py", "a comment", "another\n\n# and more")
    replace(tmp_path / "game.py", "'''Another.'''", "")
    replace(tmp_path / "game.py", "A docstring.", "Two\nlines.")
    replace(tmp_path / "stats_of_cards.py", "BOMB", "# a comment\n\nBOMB")
    (tmp_path / "report.csv").write_text("some,output")
    assert digest(make_game("custom", path=path)) == first

    replace(tmp_path / WAYS[way][2], "0.25", "0.125")
    edited = make_game("custom", path=path)
    assert digest(edited) != first
    assert edited.outcome((9, 9, 9, 9)) == [0.125]


def test_the_digest_is_the_same_in_any_process_and_folder(tmp_path):
    program = (
        "import sys; from ludometer import make_game; from ludometer.envs.registry import identify"
        "\nfor p in sys.argv[1:]: print(identify(make_game('custom', path=p)).rules_version)"
    )
    printed = []
    for seed in "12":
        paths = [write(tmp_path / seed / str(number), way) for number, way in enumerate(WAYS)]
        environment = os.environ | {"PYTHONHASHSEED": seed}
        folder = tmp_path if seed == "1" else tmp_path / seed / "0"
        command = [sys.executable, "-c", program, *paths]
        printed.append(subprocess.check_output(command, cwd=folder, env=environment).split())
    assert printed[0] == printed[1]
    assert len(set(printed[0])) == len(WAYS)


def in_a_notebook(members, **variables):
    cell = GAME.format(module="", members=indent(dedent(members), "    "))
    exec(cell.replace("Path(__file__).parent", "None"), names := {"__name__": "cell", **variables})
    return names["Cards"]


def test_a_class_with_no_file_is_known_by_its_code_and_its_variables():
    def version(members, **variables):
        return digest(in_a_notebook(members, **variables)())

    rule = "def rare(self, card): return TABLE[card] * 0.5"
    first = version(rule, TABLE={"bomb": 1})
    assert version(f"\n\n# why\n{rule}", TABLE={"bomb": 1}, unrelated=3) == first
    assert version(rule, TABLE={"bomb": 2}) != first
    assert version(rule.replace("*", "-"), TABLE={"bomb": 1}) != first


def test_an_object_is_known_by_its_private_data_whatever_version_it_declares():
    cards = in_a_notebook(
        """
        rules_version = 1
        def __init__(self, table): self._table, self.made = table, object().__hash__()
        def rare(self, card):
            if self._table is None:
                self._table = {"bomb": 0}
            return self._table[card]
        """
    )
    assert digest(cards({"bomb": 1})) == digest(cards({"bomb": 1})) != digest(cards({"bomb": 0.5}))


def test_rules_that_read_what_no_file_holds_are_known_by_their_play(monkeypatch):
    rule = "def outcome(self, state): return [float(os.environ['PRIZE'])]"
    game, found = in_a_notebook(rule, os=os)(), []
    for prize in ("1", "0.5"):
        monkeypatch.setenv("PRIZE", prize)
        found.append(digest(game))
    assert found[0] != found[1]


def test_two_games_in_one_process_each_get_their_own_neighbours(tmp_path):
    paths = [write(tmp_path / name, "imported constant") for name in "ab"]
    replace(tmp_path / "b/stats_of_cards.py", "0.25", "0.5")
    games = [make_game("custom", path=path) for path in paths * 2]
    assert [game.outcome((9, 9, 9, 9)) for game in games] == [[0.25], [0.5]] * 2


@pytest.mark.parametrize(
    ("folder", "is_followed"), [("site-packages", False), ("dist-packages", False), ("lib", True)]
)
def test_packages_of_another_python_are_libraries(folder, is_followed, tmp_path):
    def digest(value):
        scope = {"__name__": "lent", "__file__": str(tmp_path / folder / "lent.py")}
        exec(f"def helper(): return {value}", scope)
        helper = scope["helper"]

        class Learner:
            def learn(self):
                return helper()

        return fingerprint(Learner, ["learn"])

    assert (digest(1) != digest(2)) == is_followed
