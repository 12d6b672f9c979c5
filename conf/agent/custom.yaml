name: custom
path: ???  # FILE.py:Class or package.module:Class, which meets ludometer.Learner
args: {}  # the class's arguments: +agent.args.NAME=VALUE
envs: 1024  # each iteration plays whole games, for about envs × n_steps of the learner's choices
n_steps: 4
