# @package _global_
# A learner on every game of the suite, on three seeds: ludometer train +sweep=suite agent=dqn
defaults:
  - override /game: suite

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      game.id: >-
        shut_the_box, chance_box, nim, tic_tac_toe, dots_and_boxes, pig, chase,
        leduc_poker, liars_dice, goofspiel
      seed: range(3)
