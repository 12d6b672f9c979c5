"""Running the commands with ordinary flags, in this process."""

import json
from dataclasses import dataclass
from pathlib import Path

from ludometer.cli.main import main

EXAMPLES = Path(__file__).parents[2] / "examples"
RECORDS = Path(__file__).parents[1] / "records" / "files"


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert (self.status, self.err) == (0, "")
        return json.loads(self.out)

    @property
    def error(self):
        assert (self.status, self.out) == (2, "")
        return self.err


def run_command(capsys, *arguments):
    status = main(list(map(str, arguments)))
    return Outcome(status, *capsys.readouterr())
