"""A play server in this process, and a person who uses it without a browser."""

import threading
from contextlib import contextmanager
from functools import cache

from ludometer.envs.prepared import prepare
from ludometer.envs.registry import make_game
from ludometer.play.host import Host
from ludometer.play.log import Log
from ludometer.play.roster import HUMAN, Entrant, Roster
from ludometer.play.server import Site, listen
from support.games import ROOT


@cache
def example(name):
    return prepare(make_game("custom", path=f"{ROOT}/examples/{name}"))


def hosting(game, *, seed=0, hints=True, out=None):
    roster = Roster(prepare(game), [], hints)
    return Host(roster, Log(str(out), roster) if out else None, seed)


@cache
def site_of(host):
    others = len(host.roster.prepared.game.roles) - 1
    return Site(host, [Entrant(HUMAN), *[Entrant("")] * others])


@contextmanager
def serving(host):
    server = listen(site_of(host), 0)
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.port}"
    finally:
        server.shutdown()


class Visitor:
    """Asks what the page's script asks. `received` has every reply's text."""

    def __init__(self, site, screen):
        self.client, self.path = site.app.test_client(), f"/at/{screen.key}"
        self.received, self.frames, self.report = [], [], {}

    def get(self, part=""):
        reply = self.client.get(self.path + part)
        self.received.append(reply.text)
        return reply

    def _ask(self, part, method="GET", **fields):
        query = {"since": len(self.frames), "holder": self.report.get("holder", "")}
        reply = self.client.open(self.path + part, method=method, query_string=query, data=fields)
        self.received.append(reply.text)
        self.report, self.status = reply.json, reply.status_code
        self.frames[self.report.get("first", 0) :] = self.report["frames"]
        return self.report

    def look(self):
        return self._ask("/state")

    def send(self, **fields):
        return self._ask("/move", "POST", **{"turn": self.report["turn"], **fields})

    def move(self, rng):
        options = self.report["options"]
        return self.send(action=options[rng.integers(len(options))]["action"])

    def play_out(self, rng):
        while (stage := self.look()["stage"]) not in ("over", "fault"):
            self.move(rng) if stage == "asked" else self.send()
        return self.report

    @property
    def events(self):
        return [line["text"] for frame in self.frames for line in frame["lines"]]
