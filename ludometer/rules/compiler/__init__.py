"""Compiling `play` to one function of machine code, which takes a row from a pause to the next.

syntax.py      walks the Python, inlining every call, and works out at once what is constant
library.py     lists, sets, dicts and piles, written in the accepted Python
operations.py, arithmetic.py and words.py turn what is left into instructions
pauses.py      choose, roll and draw, and frames.py what is kept across them
flow.py        branches and loops, with the types that types.py infers
code.py        the instructions and their liveness, as LLVM's text for native.py
"""
