from .declarations import Rules as Rules
from .declarations import pile as pile
from .declarations import slot as slot
from .game import replay as replay
