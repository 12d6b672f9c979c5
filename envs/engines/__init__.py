"""The engines that work for any game, and the compiler that all engines use."""
