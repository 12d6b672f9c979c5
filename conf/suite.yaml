# The games of `+sweep=suite`. After any change here or to their rules, raise the version and run
# `make suite-baselines`.
version: 1

# Their rules are in envs/suite/games/. Each budget of `steps` gives every shipped learner a whole
# number of iterations between one point of its curve and the next.
games:
  shut_the_box: {rules: "shut_the_box:ShutTheBox", steps: 65536}
  chance_box: {rules: "chance_box:ChanceBox", args: {dice: 3}, steps: 65536}
  nim: {rules: "nim:Nim", args: {heaps: 3, sides: 4}, steps: 65536}
  tic_tac_toe: {rules: "tic_tac_toe:TicTacToe", steps: 65536}
  dots_and_boxes: {rules: "dots_and_boxes:DotsAndBoxes", steps: 65536}
  pig: {rules: "pig:Pig", args: {goal: 20, sides: 3}, steps: 65536}
  chase: {rules: "chase:Chase", args: {width: 4, height: 3, rounds: 5}, steps: 65536}
  leduc_poker: {rules: "leduc_poker:Leduc", steps: 131072}
  liars_dice: {rules: "liars_dice:LiarsDice", args: {faces: 4}, steps: 131072}
  goofspiel: {rules: "goofspiel:Goofspiel", args: {cards: 4}, steps: 131072}

# In these games, they replace the defaults of conf/train.yaml and of conf/tuned/.
training:
  games: 200  # every figure that is compared is exact
  protocol:
    selfplay_scale: 1
    response_scale: 0
    noise: 0.0
  curve:
    points: 8
    games: 20
    plot: false  # it would be a quarter of a run's time, and `report` draws the curves
