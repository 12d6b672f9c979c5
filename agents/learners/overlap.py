"""Playing on one core while learning on another."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import torch

Played = TypeVar("Played")
Learnt = TypeVar("Learnt")


def overlapped(
    lengths: Sequence[int],
    play: Callable[[int], Played],
    learn: Callable[[Played], Learnt],
    hand_over: Callable[[], None],
) -> list[Learnt]:
    """Play a part of each length, and learn from it while the next one is played.

    `play` and `learn` must have weights of their own. `hand_over` follows each `learn`, when
    neither is running. The result is then the same on one thread as on two.
    """
    threads, learnt = torch.get_num_threads(), []
    torch.set_num_threads(1 if len(lengths) > 1 else threads)
    try:
        with ThreadPoolExecutor(1) as other_core:
            played = play(lengths[0])
            for length in lengths[1:]:
                if threads > 1:
                    learning, played = other_core.submit(learn, played), play(length)
                    learnt.append(learning.result())
                else:
                    learnt.append(learn(played))
                    played = play(length)
                hand_over()
        learnt.append(learn(played))
        hand_over()
    finally:
        torch.set_num_threads(threads)
    return learnt
