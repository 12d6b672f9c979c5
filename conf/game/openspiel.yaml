name: openspiel
id: ???  # such as tic_tac_toe or pig
args: {}  # the game's parameters: +game.args.NAME=VALUE
returns: null  # true keeps the game's own returns, false reads their signs as wins; null keeps them, unless two players take turns and can only win, draw or lose
