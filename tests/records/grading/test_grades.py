import numpy as np
import pytest
from scipy import integrate, special, stats

from ludometer import InputError
from ludometer.records.grading.evidence import grade_figure, log_bayes_factors
from ludometer.records.grading.grades import MODELS, grade_log
from support.logs import HEADER, as_log, draw_games, typed_log

pytestmark = pytest.mark.filterwarnings("error")

WINNERS = ["Law"] * 2 + ["Outlaw"] * 7 + ["Renegade"]


def test_the_posts_example(tmp_path):
    # Seven plays once as Law and six times as Outlaw, and Ten also three times as Renegade.
    tables = ["Seven,Ten,,a,b,,c,"] + ["a,b,,Seven,Ten,,c,"] * 6 + ["a,b,,c,Three,,Ten,"] * 3
    lines = [f"{winner},{table}" for winner, table in zip(WINNERS, tables, strict=True)]
    players = grade_log(typed_log(tmp_path, [HEADER, *lines]), "overall").players
    assert players["Seven"].expected == pytest.approx(4.4)
    assert players["Ten"].expected - players["Seven"].expected == pytest.approx(0.3)
    assert (players["Seven"].games, players["Seven"].wins) == (7, 6)
    assert players["Seven"].grade.value == pytest.approx(6 / 4.4)


def test_by_size_uses_each_player_counts_own_rates(tmp_path):
    lines = ["Law,a,,,b,c,,d,"] * 3 + ["Outlaw,a,,,b,c,,d,", "Outlaw,e,a,,b,c,,d,"]
    grades = grade_log(typed_log(tmp_path, [HEADER, *lines, "Law,b,c,,e,d,,a,"]))
    assert grades.players["a"].expected == pytest.approx(4 * 0.75 + 0.5 + 0)
    assert grades.win_rates["4"].teams["Law"].value == 0.75
    assert grades.win_rates["all"].teams["Outlaw"].value == pytest.approx(1 / 3)
    assert grades.win_rates["5"].games == 2


def test_two_renegades_split_their_chance_and_one_wins_alone(tmp_path):
    lines = [f"{winner},a,b,c,d,e,f,g,h" for winner in ("Renegade", "Law", "Outlaw", "Outlaw")]
    log = typed_log(tmp_path, [HEADER, *lines])
    split, literal = grade_log(log), grade_log(log, "overall")
    assert [(split.players[p].wins, split.players[p].expected) for p in "gh"] == [
        (1, 0.5),
        (0, 0.5),
    ]
    assert literal.players["h"].expected == 1
    assert "two Renegades" in literal.notes[0]
    assert split.win_rates["8"].teams["Renegade"].value == 0.25
    as_law = split.win_rates_renegades_as_law["8"].teams
    assert {team: rate.value for team, rate in as_law.items()} == {"Law": 0.5, "Outlaw": 0.5}


@pytest.mark.parametrize("seed", range(3))
def test_expected_wins_sum_to_actual_wins(tmp_path, seed):
    rng = np.random.default_rng(seed)
    grades = grade_log(as_log(draw_games(60, rng.normal(size=9), rng), tmp_path))
    players = grades.players.values()
    assert grades.win_rates["8"].games
    assert sum(p.expected for p in players) == pytest.approx(sum(p.wins for p in players))


def test_they_also_sum_when_a_teams_size_varies(tmp_path):
    lines = ["1,a,x,1", "1,b,y,0", "1,c,y,0", "2,a,x,0", "2,b,x,0", "2,c,y,1"]
    players = grade_log(typed_log(tmp_path, ["game,player,team,won", *lines])).players
    assert sum(player.expected for player in players.values()) == pytest.approx(2)


def test_no_expected_wins_gives_no_grade_and_the_reason(tmp_path):
    grades = grade_log(typed_log(tmp_path, [HEADER, "Law,a,,,b,c,,d,", "Outlaw,b,,,a,c,,d,"]))
    assert list(grades.players)[-1] == "d"
    assert grades.players["d"].grade is None
    assert 'No grade for "d"' in grades.notes[0]


def test_teams_named_after_their_players_are_pointed_out(tmp_path):
    grades = grade_log(typed_log(tmp_path, ["game,player,team,won", "1,a,a,1", "1,b,b,0"]))
    assert "compared only with themselves" in grades.notes[-1]


@pytest.mark.parametrize("model", MODELS)
def test_both_forms_give_the_same_grades(tmp_path, model):
    games = draw_games(40, [0.0] * 8, np.random.default_rng(0))
    wide, long = (grade_log(as_log(games, tmp_path, form), model) for form in ("games", "players"))
    assert list(wide.players) == list(long.players)
    for name, player in wide.players.items():
        assert player.expected == pytest.approx(long.players[name].expected)
    assert wide.win_rates == long.win_rates


@pytest.mark.parametrize("model", MODELS)
def test_one_game_is_enough_to_run(tmp_path, model):
    winner = grade_log(typed_log(tmp_path, [HEADER, "Law,a,,,b,c,,d,"]), model).players["a"]
    assert winner.grade.low < 1 <= winner.grade.high


def test_grades_recover_known_strengths(tmp_path):
    games = draw_games(2500, np.linspace(1, -1, 6), np.random.default_rng(0))
    log = as_log(games, tmp_path)
    for model in MODELS:
        players = grade_log(log, model).players
        assert list(players) == [f"Player {number}" for number in range(6)]
        assert players["Player 0"].evidence == players["Player 5"].evidence == "decisive"


def share_covering_one(folder, logs, games, players):
    rng = np.random.default_rng(games)
    covered = {model: [] for model in MODELS}
    for _ in range(logs):
        log = as_log(draw_games(games, [0.0] * players, rng), folder)
        for model, hits in covered.items():
            figures = [player.grade for player in grade_log(log, model).players.values()]
            hits += [figure.low <= 1 <= figure.high for figure in figures if figure]
    return {model: np.mean(hits) for model, hits in covered.items()}


def test_equal_players_intervals_cover_one(tmp_path):
    assert all(0.90 <= share < 1 for share in share_covering_one(tmp_path, 20, 80, 10).values())


@pytest.mark.slow
@pytest.mark.parametrize(("games", "players"), [(30, 10), (100, 5), (200, 8), (400, 15)])
def test_coverage_over_200_logs(tmp_path, games, players):
    shares = share_covering_one(tmp_path, 200, games, players)
    print(f"{games} games, {players} players: {shares}")
    assert all(0.90 <= share <= 0.99 for share in shares.values())


def test_equal_chances_give_the_win_rates_own_interval():
    figure = grade_figure(wins=9, games=20, expected=5, variance=20 * 0.25 * 0.75)
    assert [figure.low, figure.high] == pytest.approx(stats.beta(9.5, 11.5).ppf([0.025, 0.975]) * 4)


@pytest.mark.parametrize(("games", "rate"), [(1, 1), (12, 0.8), (40, 0), (5000, 0.42)])
def test_the_bayes_factor_matches_direct_integration(games, rate):
    rng = np.random.default_rng(0)
    chances = rng.uniform(0.1, 0.7, games)
    won = rng.random(games) < rate

    def ratio(shift):
        shifted = special.expit(special.logit(chances) + shift)
        logs = stats.bernoulli.logpmf(won, shifted) - stats.bernoulli.logpmf(won, chances)
        return np.exp(logs.sum()) * stats.norm.pdf(shift, scale=0.5)

    direct = integrate.quad(ratio, -5, 5, points=[-0.3, 0, 0.3])[0]
    found = log_bayes_factors(np.zeros(games, int), chances, np.array([float(won.sum())]))
    assert found[0] == pytest.approx(np.log(direct), abs=1e-6)


def test_an_overwhelming_record_does_not_overflow():
    found = log_bayes_factors(np.zeros(100_000, int), np.full(100_000, 0.01), np.array([99_000.0]))
    assert found[0] == pytest.approx(98_000 * np.log(99), rel=1e-3)


def test_an_unknown_model_is_refused(tmp_path):
    with pytest.raises(InputError, match="Did you mean 'by-size'"):
        grade_log(typed_log(tmp_path, [HEADER, "Law,a,,,b,c,,d,"]), "bysize")
