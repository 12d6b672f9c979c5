name: bang
players: 5 # 4 to 8
characters: true # false gives plain four-life players
max_moves: 2000 # a game that lasts longer is cut off, and nobody wins it
rules_version: 2 # the only one
