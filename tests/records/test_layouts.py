"""The same games, written in every layout, give the same figures or a refusal."""

import csv
from collections import Counter
from random import Random

import numpy as np
import pytest

from ludometer import InputError
from ludometer.records.grading.grades import grade_log
from ludometer.records.grading.reading import read_log
from ludometer.records.irt.answers import read_answers
from ludometer.records.rating.reading import read_matches
from ludometer.records.tables import Source

NAMES = ["Alder", "Bay", "Cork", "Date Palm", "Fig", "Gum", "Max", "Yew"]
ROUNDS = 10


def extras(rng):
    """Columns that change nothing. Each is a function of the game's number."""
    columns = {
        "Notes": lambda n: rng.choice(["", "", "close one", "rematch, at last"]),
        "Entered on": lambda n: f"2025-03-{1 + n // 3:02}",
        "Duration": lambda n: 20 + n * 7 % 31,
        "Location": lambda n: ["Library", "Club"][n % 2],
        "Weather": lambda n: ["wet", "dry", "cold"][n % 3],
        "Recorded by": lambda n: NAMES[n % 5],
        "View count": lambda n: n * n % 3 % 2,
    }
    return dict(rng.sample(sorted(columns.items()), rng.randrange(4)))


def write(path, games, rng):
    """`games` has each game's rows."""
    more = extras(rng)
    rows = [
        row | {title: cell(n) for title, cell in more.items()}
        for n, own in enumerate(games)
        for row in own
    ]
    titles = list(dict.fromkeys(title for row in rows for title in row))
    rng.shuffle(titles)
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, titles)
        writer.writeheader()
        writer.writerows(rows)
    return Source(path)


def check(layout_rounds, share=0.8):
    """Each round gives what was read and the truth. This share must not be refused."""
    answered = 0
    for seed in range(ROUNDS):
        try:
            found, truth = layout_rounds(Random(seed))
        except InputError:
            continue
        assert found == truth, f"seed {seed}"
        answered += 1
    assert answered >= share * ROUNDS


def by_result(a, b, x, y):
    return {"Winner": a if x >= y else b, "Loser": b if x >= y else a}


def pick(x, y, first, level, second):
    return first if x > y else level if x == y else second


DUELS = {
    "letter": lambda n, a, b, x, y: [by_result(a, b, x, y) | {"Outcome": "WD"[x == y]}],
    "flag": lambda n, a, b, x, y: [by_result(a, b, x, y) | {"is_tie": x == y}],
    "level scores": lambda n, a, b, x, y: [
        by_result(a, b, x, y) | {"pts_win": max(x, y), "pts_loss": min(x, y)}
    ],
    "level scoreline": lambda n, a, b, x, y: [by_result(a, b, x, y) | {"Score": f"{x}:{y}"}],
    "tie names the other": lambda n, a, b, x, y: [
        {"Home": a, "Away": b, "Winner": pick(x, y, a, a, b), "Tie": pick(x, y, "NA", b, "NA")}
    ],
    "no winner if level": lambda n, a, b, x, y: [
        {"Home": a, "Away": b, "Winner": pick(x, y, a, "", b), "Home goals": x, "Away goals": y}
    ],
    "football": lambda n, a, b, x, y: [
        {"HomeTeam": a, "AwayTeam": b, "FTR": pick(x, y, *"HDA"), "HTR": "HDA"[n % 3]}
    ],
    "one-hot": lambda n, a, b, x, y: [
        {"Home": a, "Away": b, "Home win": int(x > y), "Away win": int(x < y)}
    ],
    "chess": lambda n, a, b, x, y: [
        {"White": a, "Black": b, "ECO": "C20", "Result": pick(x, y, "1-0", "1/2-1/2", "0-1")}
    ],
    "go": lambda n, a, b, x, y: [
        {"Black": a, "White": b, "Result": pick(x, y, "B+R", "Jigo", "W+0.5")}
    ],
    "discs": lambda n, a, b, x, y: [
        {"Black": a, "White": b, "Result": f"{32 + x - y}-{32 + y - x}"}
    ],
    "scores": lambda n, a, b, x, y: [{"Player 1": a, "Player 2": b, "Score 1": x, "Score 2": y}],
    "tables": lambda n, a, b, x, y: [
        {"Game": "Chess", "Round": n // 2, "Table": n % 2, "Player": who, "Points": points}
        for who, points in ((a, x), (b, y))
    ],
    "seasons": lambda n, a, b, x, y: [
        {"Season": n // 4, "Match": n % 4, "Player": who, "Result": pick(*own, *"WDL")}
        for who, own in ((a, (x, y)), (b, (y, x)))
    ],
}


@pytest.mark.parametrize("layout", DUELS)
def test_games_of_two(tmp_path, layout):
    def one_round(rng):
        games = [(*rng.sample(NAMES, 2), rng.randrange(4), rng.randrange(4)) for _ in range(14)]
        rows = [DUELS[layout](n, *game) for n, game in enumerate(games)]
        found, truth = Counter(), Counter()
        for a, b, x, y, draws, *_ in read_matches(write(tmp_path / "f", rows, rng)).matches:
            found += Counter({(a, b): x + draws / 2, (b, a): y + draws / 2})
        for a, b, x, y in games:
            truth += Counter({(a, b): pick(x, y, 1, 0.5, 0), (b, a): pick(x, y, 0, 0.5, 1)})
        return found, truth

    # Discs are asked about whenever White's column lands first.
    check(one_round, 0.2 if layout == "discs" else 0.8)


def top(scores):
    return max(scores, key=scores.get)


def place(scores, who):
    return sorted(scores, key=scores.get, reverse=True).index(who) + 1


def seats(scores, player, score):
    pairs = enumerate(scores.items(), start=1)
    return {
        title.format(n): cell
        for n, pair in pairs
        for title, cell in zip((player, score), pair, strict=True)
    }


FREE_FOR_ALLS = {
    "tables": lambda n, scores: [
        {"Date": n // 2, "Game": "Tiles", "Table": n % 2, "Player": who, "Score": score}
        for who, score in scores.items()
    ],
    "seasons": lambda n, scores: [
        {"Season": n // 3, "Game": n % 3, "Name": who, "Place": place(scores, who)}
        for who in scores
    ],
    "plays": lambda n, scores: [
        {"Game": "Tiles", "Play ID": n, "Player": who, "Team": "", "Win": who == top(scores)}
        for who in scores
    ],
    "sheet": lambda n, scores: [scores],
    "sheet and winner": lambda n, scores: [scores | {"Winner": top(scores)}],
    "sheet of places": lambda n, scores: [
        {who: ["1st", "2nd", "3rd", "4th", "5th"][place(scores, who) - 1] for who in scores}
    ],
    "seats": lambda n, scores: [seats(scores, "Player {}", "Score {}")],
    "seats and wins": lambda n, scores: [
        seats({who: int(who == top(scores)) for who in scores}, "player {} name", "player {} win")
    ],
    "list": lambda n, scores: [{"Players": ", ".join(scores), "Winner": top(scores)}],
}


def wins_and_expected(source):
    players = grade_log(read_log(source)).players
    return {who: pytest.approx((p.wins, p.expected)) for who, p in players.items()}


@pytest.mark.parametrize("layout", FREE_FOR_ALLS)
def test_games_without_teams(tmp_path, layout):
    def one_round(rng):
        sizes = [rng.randint(2, 5) for _ in range(12)]
        games = [
            dict(zip(rng.sample(NAMES, n), rng.sample(range(20, 60), n), strict=True))
            for n in sizes
        ]
        rows = [FREE_FOR_ALLS[layout](n, game) for n, game in enumerate(games)]
        truth = {
            who: (sum(top(g) == who for g in own), sum(1 / len(g) for g in own))
            for who in NAMES
            if (own := [game for game in games if who in game])
        }
        return wins_and_expected(write(tmp_path / "f", rows, rng)), truth

    check(one_round)


def titled(titles, *cells):
    return [dict(zip(titles.split(","), cells, strict=True))]


DOUBLES = {
    "colours": lambda n, four, x, y: titled(
        "red_1,red_2,blue_1,blue_2,red_score,blue_score", *four, x, y
    ),
    "letters": lambda n, four, x, y: titled(
        "Team A Player 1,Team A Player 2,Team B Player 1,Team B Player 2,Score A,Score B",
        *(*four, x, y),
    ),
    "partners": lambda n, four, x, y: titled(
        "Player 1,Partner 1,Player 2,Partner 2,Points 1,Points 2", *four, x, y
    ),
    "cells": lambda n, four, x, y: titled(
        "Team 1,Team 2,Winner", "/".join(four[:2]), "/".join(four[2:]), f"Team {1 + (x < y)}"
    ),
}


def draw_doubles(rng):
    """The first side wins five games of twelve."""
    return [(rng.sample(NAMES, 4), *((10, n % 9) if n < 5 else (n % 9, 10))) for n in range(12)]


@pytest.mark.parametrize("layout", DOUBLES)
def test_doubles_are_graded(tmp_path, layout):
    def one_round(rng):
        games, truth = draw_doubles(rng), {}
        for four, x, y in games:
            for seat, who in enumerate(four):
                wins, expected = truth.get(who, (0, 0))
                truth[who] = wins + ((x > y) == (seat < 2)), expected + (5 if seat < 2 else 7) / 12
        rows = [DOUBLES[layout](n, *game) for n, game in enumerate(games)]
        return wins_and_expected(write(tmp_path / "f", rows, rng)), truth

    check(one_round)


@pytest.mark.parametrize("layout", DOUBLES)
def test_doubles_are_rated(tmp_path, layout):
    def one_round(rng):
        games = draw_doubles(rng)
        rows = [DOUBLES[layout](n, *game) for n, game in enumerate(games)]
        found = Counter()
        for a, b, x, y, *_ in read_matches(write(tmp_path / "f", rows, rng)).matches:
            found += Counter({a: x, b: y})
        pairs = {frozenset(team.replace(" & ", "/").split("/")): n for team, n in found.items()}
        return pairs, Counter(frozenset(four[:2] if x > y else four[2:]) for four, x, y in games)

    check(one_round)


def per_item(title, cells):
    return {title.format(n=n + 1, worth=1 + n % 3): cell for n, cell in enumerate(cells)}


def weighted(marks):
    return [mark * (1 + n % 3) for n, mark in enumerate(marks)]


QUIZZES = {
    "derived": lambda who, marks: [
        {"Name": who, "Total": sum(marks), "Passed": int(sum(marks) > 2)} | per_item("Q{n}", marks)
    ],
    "weighted": lambda who, marks: [
        {"Name": who, "Submission Count": 1} | per_item("{n} ({worth}.0 pts)", weighted(marks))
    ],
    "form": lambda who, marks: [
        {"Username": who}
        | per_item("Is {n} odd?", ["True" if mark else "False" for mark in marks[::-1]])
        | per_item("Is {n} odd? [Score]", [f"{2 * mark}.00 / 2" for mark in marks])
    ],
    "two names": lambda who, marks: [
        {"Quiz name": "Trees", "First name": who.split()[0], "Surname": who.split()[1]}
        | per_item("Q. {n} /{worth}.00", weighted(marks))
    ],
    "responses": lambda who, marks: [
        {"Student": who, "Question": item, "Points": points}
        for item, points in per_item("Q{n}", weighted(marks)).items()
    ],
}


@pytest.mark.parametrize("layout", QUIZZES)
def test_answers(tmp_path, layout):
    def one_round(rng):
        truth = {f"Pupil {n}": [rng.randrange(2) for _ in range(5)] for n in range(16)}
        rows = [QUIZZES[layout](*each) for each in truth.items()]
        answers = read_answers(write(tmp_path / "f", rows, rng))
        order = np.argsort([next(filter(str.isdigit, item)) for item in answers.items])
        return dict(zip(answers.people, answers.marks[:, order].tolist(), strict=True)), truth

    check(one_round)
