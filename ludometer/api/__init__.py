"""The library's main functions, which the commands also call."""
