# Laid over perfect.yaml for Bang!: two runs of PPO with a central critic. It is not calibrated.
learners:
  central A: &central
    steps: 4000000
    agent:
      name: ppo
      whole_games: true
      critic: central
      optimizer: soap
      bfloat16: true
      envs: 1024
      hidden: [128, 64]
      lr: 0.003
      n_steps: 16
      batch_size: 2048
      epochs: 1
      gae_lambda: 0.8
      clip_range: 0.2
      entropy: 0.008
      entropy_final: 0.002
      greedy: true
  central B: *central

imitation_share: 0.3  # from scratch, a run this short would end far below `scripted`
games: 1000
one_deal: true  # each deal waits long for its slowest game
match_seconds: 160
