defaults:
  - game: blackjack
  - agent: ppo
  - common
  - _self_
  # Settings tuned for this game and agent, where there are any, replace those here.
  # Any other game of hidden information takes tuned/hidden_ppo.yaml, once it has been loaded.
  - optional tuned: ${game}_${agent}
  - override hydra/job_logging: none

steps: 2000000  # the learner's choices per stage, rounded up to whole iterations
start_from: null  # a finished run, whose weights and settings this one starts with
opponents: null  # a POLICY to train against; null is self-play
exploit: false  # also retrain the others against each role's random player
games: 20000  # for each final figure that cannot be exact

protocol:
  imitation_scale: 0.0  # first copy the game's scripted player, for this many times `steps`
  selfplay_scale: 1.0  # self-play runs this many times `steps`
  response_scale: 1.0  # and each stage after it, this many times; 0 is self-play alone
  keep_selfplay: true  # the run's policy is the self-play one, and not the responses to it
  noise: 0.05  # in self-play, the chance that an opponent's move is random
  random_starts: 0.8  # with perfect information, the share of games begun from random play
  pool: 0  # past selves kept as self-play opponents
  later_lr_scale: 0.5  # a stage that carries on from another starts at this share of its rate

curve:
  points: 20  # per stage
  games: 4000  # per point
  plot: true  # draw curve.png

device: auto  # auto, cpu or cuda
threads: 1  # PyTorch's, or auto; more help only large networks, and may change the last digits
checkpoint_seconds: 60
snapshots: false  # also keep the policy of each point of the curve
logger: null  # wandb or mlflow, besides TensorBoard
