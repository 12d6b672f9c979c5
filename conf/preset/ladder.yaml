# @package _global_
# The ladder of Ur players that Joseph Heled's evolution left, weakest first.
players:
  - random
  - frank
  - safe+homestretch+hit+extra
  - homestretch+frank+bear+safe+donkey+hit+chuck+extra
  - safe+homestretch+hit+extra+chuck+frank+bear+donkey
  - extra+chuck+hit+bear+homestretch+frank+donkey+safe
  - hit+donkey+safe+homestretch+extra+bear+frank
  - hit+donkey+safe+homestretch+extra+bear+frank+chuck
  - hit+safe+extra+bear+frank+donkey+homestretch+chuck
  - hit+safe+donkey+bear+frank+extra+homestretch+chuck
  - hit+safe+extra+bear+frank+donkey
