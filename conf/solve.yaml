defaults:
  - game: blackjack
  - common
  - _self_
  - override hydra/job_logging: none

floor: true  # false finds the optimum only
effort: 1  # scales the search for a proof, in a large game without luck; 0 lists it instead
skill_curve: false  # also win rate against ability, its fitted logistic, and upset rates

curve:
  games: 2000  # for each of the skill curve's rates that cannot be exact
