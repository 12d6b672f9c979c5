"""sb3-contrib's MaskablePPO."""

import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.callbacks import BaseCallback
from torch import nn

from ludometer.agents.config import PPOSettings
from ludometer.agents.learners.base import SB3Learner, anneal, require_memory
from ludometer.agents.network import input_size
from ludometer.agents.vec_env import TrainingVecEnv
from ludometer.envs.seating import Seating
from ludometer.errors import InputError


class PPOLearner(SB3Learner):
    def __init__(self, seating: Seating, settings: PPOSettings, device: torch.device) -> None:
        rollout = settings.envs * settings.n_steps
        require_memory(2 * rollout * input_size(seating.engine), "agent.envs or agent.n_steps")
        if rollout % settings.batch_size == 1:
            raise InputError(
                "agent.envs × agent.n_steps leaves a last minibatch of one step, whose advantage "
                "cannot be normalised. Change agent.batch_size."
            )
        env = TrainingVecEnv(seating, with_masks=False)
        self._settings = settings
        self._ppo = MaskablePPO(
            "MlpPolicy",
            env,
            n_steps=settings.n_steps,
            batch_size=settings.batch_size,
            n_epochs=settings.epochs,
            gamma=1.0,
            gae_lambda=settings.gae_lambda,
            clip_range=settings.clip_range,
            policy_kwargs={"net_arch": list(settings.hidden), "activation_fn": nn.ReLU},
            device=device,
        )
        layers = self._ppo.policy
        actor = nn.Sequential(*layers.mlp_extractor.policy_net, layers.action_net)
        super().__init__(env, self._ppo, actor)

    def _play_and_learn(self, callback: BaseCallback, progress: float) -> None:
        ppo = self._ppo
        ppo.ent_coef = anneal(self._settings.entropy, self._settings.entropy_final, progress)
        ppo.collect_rollouts(self._env, callback, ppo.rollout_buffer, ppo.n_steps)
        ppo.train()
