"""What is in the box: the 80 cards, the 16 characters and the roles."""

import numpy as np

# Kinds of card. Their order keeps the groups below in unbroken ranges.
BANG, MISSED, BEER, SALOON, STAGECOACH, WELLS_FARGO, GENERAL_STORE, GATLING, INDIANS = range(9)
BARREL, MUSTANG, SCOPE, DYNAMITE = range(9, 13)
VOLCANIC, SCHOFIELD, REMINGTON, CARABINE, WINCHESTER = range(13, 18)
JAIL, PANIC, CAT_BALOU, DUEL = range(18, 22)
KINDS = 22

FIRST_BLUE, LAST_BLUE = BARREL, JAIL
# A weapon's range is its place in this group, counted from 1.
FIRST_WEAPON, LAST_WEAPON = VOLCANIC, WINCHESTER
# This kind and the later ones cannot be played without a target.
FIRST_AIMED = JAIL

_BOX = {
    "BANG!": "A♠ Q♥ K♥ A♥ 2♦ 3♦ 4♦ 5♦ 6♦ 7♦ 8♦ 9♦ 10♦ J♦ Q♦ K♦ A♦ 2♣ 3♣ 4♣ 5♣ 6♣ 7♣ 8♣ 9♣",
    "Missed!": "2♠ 3♠ 4♠ 5♠ 6♠ 7♠ 8♠ 10♣ J♣ Q♣ K♣ A♣",
    "Beer": "6♥ 7♥ 8♥ 9♥ 10♥ J♥",
    "Saloon": "5♥",
    "Stagecoach": "9♠ 9♠",
    "Wells Fargo": "3♥",
    "General Store": "9♣ Q♠",
    "Gatling": "10♥",
    "Indians!": "K♦ A♦",
    "Barrel": "Q♠ K♠",
    "Mustang": "8♥ 9♥",
    "Scope": "A♠",
    "Dynamite": "2♥",
    "Volcanic": "10♠ 10♣",
    "Schofield": "J♣ Q♣ K♠",
    "Remington": "K♣",
    "Rev. Carabine": "A♣",
    "Winchester": "8♠",
    "Jail": "10♠ J♠ 4♥",
    "Panic!": "J♥ Q♥ A♥ 8♦",
    "Cat Balou": "K♥ 9♦ 10♦ J♦",
    "Duel": "Q♦ J♠ 8♣",
}
KIND_NAMES = tuple(_BOX)
COPIES = np.array([len(faces.split()) for faces in _BOX.values()])

# A card is a number below CARDS. Those of one kind run from FIRST_COPY[kind] to the next kind's.
FACES = tuple(face for faces in _BOX.values() for face in faces.split())
CARDS = len(FACES)
NO_CARD = -1
KIND_OF = np.repeat(np.arange(KINDS), COPIES)
FIRST_COPY = np.concatenate([[0], COPIES.cumsum()])
IS_HEART = np.array([face.endswith("♥") for face in FACES])
IS_RED = np.array([face.endswith(("♥", "♦")) for face in FACES])
IS_SPARK = np.isin(FACES, [f"{rank}♠" for rank in range(2, 10)])
# What a "draw!" check reads on a card: 1 for a heart, -1 for a spark, and 0 for neither.
# No kind has both hearts and sparks.
OMEN = IS_HEART.astype(np.int64) - IS_SPARK

CHARACTER_NAMES = (
    "Bart Cassidy",
    "Black Jack",
    "Calamity Janet",
    "El Gringo",
    "Jesse Jones",
    "Jourdonnais",
    "Kit Carlson",
    "Lucky Duke",
    "Paul Regret",
    "Pedro Ramirez",
    "Rose Doolan",
    "Sid Ketchum",
    "Slab the Killer",
    "Suzy Lafayette",
    "Vulture Sam",
    "Willy the Kid",
)
CHARACTERS = len(CHARACTER_NAMES)
BART, BLACK_JACK, JANET, EL_GRINGO, JESSE, JOURDONNAIS, KIT, LUCKY_DUKE = range(8)
PAUL, PEDRO, ROSE, SID, SLAB, SUZY, VULTURE_SAM, WILLY = range(8, CHARACTERS)
# Everyone is this when characters are switched off.
PLAIN = CHARACTERS
LIFE_OF = np.array([3 if who in (EL_GRINGO, PAUL) else 4 for who in range(PLAIN + 1)])
MAX_LIFE = 5

ROLE_NAMES = ("sheriff", "deputy", "outlaw", "renegade")
ROLES = len(ROLE_NAMES)
SHERIFF, DEPUTY, OUTLAW, RENEGADE = range(ROLES)
# How many of each role, by the number of players.
ROLE_COUNTS = {4: (1, 0, 2, 1), 5: (1, 1, 2, 1), 6: (1, 1, 3, 1), 7: (1, 2, 3, 1), 8: (1, 2, 3, 2)}
MIN_PLAYERS, MAX_PLAYERS = min(ROLE_COUNTS), max(ROLE_COUNTS)
