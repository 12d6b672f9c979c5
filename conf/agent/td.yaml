name: td
envs: 1024  # games played at once
hidden: [128, 64]  # ReLU layers
lr: 0.005  # falls linearly to 0 over a stage
n_steps: 8  # choices per game between rounds of updates
batch_size: 512
td_lambda: 0.5
epsilon: 0.5  # moves linearly to epsilon_final
epsilon_final: 0.1
