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
# The keys below choose among three algorithms, and each refuses the others' keys.
critic: own  # central chooses MAPPO, whose critic sees all that any player knows
draws: 1  # MAPPO averages over this many draws of the chance after a move
parts: 1  # and learns from each of this many parts of an iteration while it plays the next
bfloat16: false  # and trains in half precision where the device has it
magnet: null  # with whole_games, a weight chooses MMD, which pulls toward the policy's recent past
magnet_span: 0.2  # that past is an average over about this share of the stage so far
