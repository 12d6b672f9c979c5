name: search
envs: 512  # games played at once, at most
n_steps: 4  # times `envs`: the choices that search weighs between rounds of updates
hidden: [128, 64]  # ReLU layers, beside a linear term
lr: 0.01  # falls linearly to 0 over a stage
optimizer: soap  # or adam, which costs less a step and fits far less closely
weight_decay: 0.6  # of the layers, in each round, times the rate
batch_size: 512
nodes: 0  # of best-first search for each target, beyond one move and the lines that merge
draws: 8  # chance with more outcomes than this is drawn
td_lambda: 0.75  # moves linearly to td_lambda_final
td_lambda_final: 0.1
epsilon: 0.1  # moves linearly to epsilon_final
epsilon_final: 0.02
