"""PPO, DQN and TD behind one interface."""
