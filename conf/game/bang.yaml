name: bang
players: 5 # 4 to 8
characters: true # false gives plain four-life players
max_moves: 2000 # a game that lasts longer is cut off, and nobody wins it
rules_version: 2 # 1 is the first release's. Unless typed, it follows a trained policy that plays
