name: td
envs: 1024  # games played at once
hidden: [128, 64]  # ReLU layers
lr: 0.005  # falls linearly to 0 over a stage
optimizer: adam  # or soap, which costs more a step and fits far more closely
bfloat16: false  # train in half precision where the device has it: quicker with wide layers
n_steps: 2  # moves, each followed by a round of updates, before finished games are dealt anew
batch_size: 512
draws: 32  # of chance, averaged in each target
epsilon: 0.3  # moves linearly to epsilon_final
epsilon_final: 0.1
