name: openspiel
id: ???  # such as tic_tac_toe or pig
args: {}  # the game's parameters: +game.args.NAME=VALUE
