# The Royal Game of Ur, by RoyalUr.net's Blitz rules.
name: ur_blitz
pieces: 5                  # per side, 1 to 7
route: long                # short (14 steps) or long (16)
dice: 4                    # 4 dice of 0 or 1, or 3 with a total of 0 counting as 4
safe_rosettes: false       # a piece on a rosette cannot be hit
rosette_rolls_again: true  # landing on a rosette gives another roll
hit_rolls_again: true      # a hit gives another roll
