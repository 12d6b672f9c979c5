"""What each option and each deal is worth, found by banning the one and dealing the other."""
