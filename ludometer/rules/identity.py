"""What a game of `Rules` is known by. It must outlast changes to the compiler."""

from typing import Any

from ludometer.rules.declarations import Place, Rules
from ludometer.support.fingerprint.digest import fingerprint


def rules_digest(rules: Rules) -> str:
    """Of its code, its constants and its declarations, and of no comment or line number."""
    members = [name for name in dir(type(rules)) if not name.startswith("__")]
    return fingerprint(type(rules), members, _as_data(vars(rules)))


def _as_data(value: Any) -> Any:
    if isinstance(value, Place):
        own = value.declaration
        return own.values.listed, own.per_player, own.seen_by, own.shape, own.start
    if type(value) is dict:
        return [(key, _as_data(inner)) for key, inner in value.items()]
    return list(map(_as_data, value)) if type(value) in (list, tuple) else value
