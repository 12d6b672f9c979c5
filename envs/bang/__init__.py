"""An unofficial engine for the mechanics of the card game BANG!.

The rules are in `turn`, `plays`, `responses`, `damage` and `legal`; `flow` joins them, and
`kernels` compiles them for `game.Bang` and `engine.BangEngine`.
"""
