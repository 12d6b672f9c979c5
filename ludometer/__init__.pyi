from .agents.learners.arena import Arena as Arena
from .agents.learners.arena import Rows as Rows
from .agents.learners.model import States as States
from .agents.learners.protocol import Learner as Learner
from .agents.policies.bots import bot as bot
from .agents.policies.players import load_policy as load_policy
from .agents.policies.saving import save_policy as save_policy
from .agents.sb3.models import OracleCallback as OracleCallback
from .agents.sb3.vec_env import sb3_vec_env as sb3_vec_env
from .api.analyse import analyse as analyse
from .api.evaluate import evaluate as evaluate
from .api.solve import solve as solve
from .api.tournament import tournament as tournament
from .api.train import train as train
from .batch import Batch as Batch
from .envs.prepared import prepare as prepare
from .envs.registry import make_game as make_game
from .figure import Figure as Figure
from .game import CHANCE as CHANCE
from .game import OVER as OVER
from .game import Game as Game
from .oracle.aliasing import check_game as check_game
from .policy import Decisions as Decisions
from .policy import Policy as Policy
from .result import Result as Result
from .support.errors import InputError as InputError

__version__: str
