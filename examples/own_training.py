"""Oracle curves from your own training script, and the exact regret of its model."""

from sb3_contrib import MaskablePPO

import ludometer

game = ludometer.make_game("blackjack")
env = ludometer.sb3_vec_env(game, num_envs=256)
# Add tensorboard_log="outputs/mine" to watch the curves, under oracle/.
model = MaskablePPO("MlpPolicy", env, n_steps=8, batch_size=1024, learning_rate=0.005, seed=0)

curve = ludometer.OracleCallback(game, every=8192)
model.learn(32_000, callback=curve)

for point in curve.points:
    print(f"step {point['step']:>6}: regret {point['regret']:.6f}")
print(f"final regret {ludometer.evaluate(game, model)['roles']['player']['regret']:.6f}")
