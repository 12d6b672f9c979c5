# What every Hydra command has.
seed: 0
# The run's folder. In a sweep each job has a folder below it, named by its settings.
out: outputs/${now:%Y-%m-%d_%H%M%S_%f}

# Hydra itself writes nothing for a single run, so a refused command leaves no trace.
hydra:
  output_subdir: null
  run:
    dir: .
  sweep:
    dir: ${out}
    subdir: .
  job:
    name: ludometer
  help:
    template: |
      usage: ludometer ${hydra.job.config_name} [GAME.py[:CLASS]] [KEY=VALUE ...] [-m]

      GAME.py is a game of your own, and stands for game=custom game.path=GAME.py:CLASS.
      Add :CLASS if the file has several games, and +game.args.NAME=VALUE for an argument.

      The settings and their defaults follow. Change one with key=value or section.key=value.
      Choose a whole section with game=NAME or, in `train`, agent=NAME.
      With -m, a list such as seed=0,1,2 runs a sweep. --hydra-help lists Hydra's own flags.

      $CONFIG
