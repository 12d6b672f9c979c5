# The Royal Game of Ur, by Irving Finkel's rules.
name: ur
pieces: 7                  # per side, 1 to 7
route: short               # short (14 steps) or long (16)
dice: 4                    # 4 dice of 0 or 1, or 3 with a total of 0 counting as 4
safe_rosettes: true        # a piece on a rosette cannot be hit
rosette_rolls_again: true  # landing on a rosette gives another roll
hit_rolls_again: false     # a hit gives another roll
