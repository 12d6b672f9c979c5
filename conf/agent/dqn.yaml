name: dqn
envs: 1024  # games played at once
hidden: [128, 64]  # ReLU layers
lr: 0.002  # falls linearly to 0 over a stage
optimizer: adam  # or soap, which costs more a step and fits far more closely
n_steps: 4  # choices per game between rounds of updates
batch_size: 1024
updates: 8  # per round
buffer_size: 200000  # 0 learns from each round's own steps alone
target_interval: 4096  # steps between copies to the target network
lookahead: 1  # steps of real play in each target
advantage_scale: 0.2  # about the gap in win rate between a good move and a bad one
epsilon: 0.5  # moves linearly to epsilon_final
epsilon_final: 0.1
