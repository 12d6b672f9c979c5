name: ppo
envs: 1024  # games played at once
hidden: [128, 64]  # ReLU layers, for the actor and again for the critic
lr: 0.005  # falls linearly to 0 over a stage
optimizer: adam  # or soap, which costs more a step and fits far more closely
n_steps: 8  # choices per game between rounds of updates
batch_size: 512
epochs: 2
gae_lambda: 0.5
clip_range: 0.2
entropy: 0.3  # its weight moves linearly to entropy_final
entropy_final: 0.05
greedy: true  # play the likeliest action once trained; false samples
whole_games: false  # learn from whole games, in several seats of each: faster with many players
critic: own  # or central, which sees all that any player knows and judges each move at once
draws: 1  # a central critic averages over this many draws of the chance after a move
parts: 1  # and learns from each of this many parts of an iteration while it plays the next
bfloat16: false  # with a central critic, train in half precision where the device has it
magnet: null  # with whole_games: the weight of a pull toward the policy's own recent past
magnet_span: 0.2  # that past is an average over about this share of the stage so far
