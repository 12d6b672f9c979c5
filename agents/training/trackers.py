"""`logger=`: sending a run's figures to Weights & Biases or MLflow too.

Each library reads its own environment variables for where to send them.
"""

import hashlib
import os
import re
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal, Protocol

from ludometer.storage.documents import read_document, to_json
from ludometer.storage.files import write_text
from ludometer.storage.runs import CHECKPOINT_FILE, PLACEMENT_KEYS, flatten
from ludometer.support.errors import InputError
from ludometer.support.terminal import notify

TRACKER_FORMAT = 1
_PROJECT = "ludometer"

Ending = Literal["finished", "failed", "stopped"]


class _Service(Protocol):
    """One run on a tracking service: a new one, or else the one with this `id`."""

    id: str

    def log(self, metrics: Mapping[str, float], step: int) -> None: ...

    def end(self, ending: Ending) -> None: ...


class _WeightsAndBiases:
    def __init__(self, run: Path, settings: Mapping[str, Any], known: str | None) -> None:
        import wandb

        self._run = wandb.init(
            project=os.environ.get("WANDB_PROJECT", _PROJECT),
            name=run.name,
            dir=run,
            config=dict(settings),
            id=known,
            resume="allow" if known else None,
            reinit="create_new",
            settings=wandb.Settings(console="off"),
        )
        self.id: str = self._run.id
        # Its own steps may only rise, and each stage's and role's start again.
        self._run.define_metric("*", step_metric="step")

    def log(self, metrics: Mapping[str, float], step: int) -> None:
        self._run.log({"step": step, **metrics})

    def end(self, ending: Ending) -> None:
        self._run.finish(exit_code=int(ending != "finished"))


class _MLflow:
    def __init__(self, run: Path, settings: Mapping[str, Any], known: str | None) -> None:
        import mlflow
        from mlflow.entities import Param

        self._client = client = mlflow.MlflowClient()
        if known:
            client.update_run(known, "RUNNING")
        else:
            name = os.environ.get("MLFLOW_EXPERIMENT_NAME", _PROJECT)
            if not client.get_experiment_by_name(name):
                with suppress(mlflow.MlflowException):  # another job of the sweep came first
                    client.create_experiment(name)
            experiment = client.get_experiment_by_name(name).experiment_id
            known = client.create_run(experiment, run_name=run.name).info.run_id
            client.log_batch(known, params=[Param(_plain(k), str(v)) for k, v in settings.items()])
        self.id: str = known

    def log(self, metrics: Mapping[str, float], step: int) -> None:
        from mlflow.entities import Metric

        now = int(1000 * time.time())
        batch = [Metric(_plain(name), value, now, step) for name, value in metrics.items()]
        self._client.log_batch(self.id, batch)

    def end(self, ending: Ending) -> None:
        status = "KILLED" if ending == "stopped" else ending.upper()
        self._client.set_terminated(self.id, status)


def _plain(name: str) -> str:
    """MLflow refuses most punctuation."""
    return re.sub(r"[^\w./ -]", "_", name)


_SERVICES: dict[str, Callable[[Path, Mapping[str, Any], str | None], _Service]] = {
    "wandb": _WeightsAndBiases,
    "mlflow": _MLflow,
}


class Tracker:
    """A resumed run carries on the service's same run, and sends it nothing twice.

    The folder remembers that run's id, and the last step that was sent of each metric.
    """

    def __init__(self, name: str, run: Path, config: Mapping[str, Any]) -> None:
        if not find_spec(name):
            raise InputError(f"logger={name} needs its package: pip install {name}")
        self._name, self._file = name, run / f"{name}.json"
        settings = {k: v for k, v in flatten(config).items() if k not in PLACEMENT_KEYS}
        # A folder with no checkpoint may start again with other settings, which is another run.
        digest = hashlib.sha256(repr(sorted(settings.items())).encode()).hexdigest()[:16]
        held: dict[str, Any] = {}
        with suppress(InputError):
            held = read_document(self._file, TRACKER_FORMAT)
        # One that resumes is the same run, even if a later release has added a setting.
        held = held if held.get("settings") == digest or (run / CHECKPOINT_FILE).exists() else {}
        try:
            self._service = _SERVICES[name](run.absolute(), settings, held.get("id"))
        except Exception as error:
            raise InputError(
                f"logger={name} cannot start: {error}", "To train without it, give logger=null."
            ) from error
        self._header = {"format": TRACKER_FORMAT, "settings": digest, "id": self._service.id}
        self._sent: dict[str, int] = held.get("sent", {})
        self._has_failed = False
        self._save()

    def log(self, metrics: Mapping[str, float], step: int) -> None:
        new = {name: value for name, value in metrics.items() if step > self._sent.get(name, -1)}
        if new and self._attempt(lambda: self._service.log(new, step)):
            self._sent |= dict.fromkeys(new, step)
            self._save()

    def end(self, error: BaseException | None) -> None:
        ending: Ending = "finished"
        if error is not None:
            ending = "failed" if isinstance(error, Exception) else "stopped"
        self._has_failed = False  # it may be back
        self._attempt(lambda: self._service.end(ending))

    def _attempt(self, call: Callable[[], None]) -> bool:
        """Hours of training are not lost to a service that has gone down."""
        try:
            if not self._has_failed:
                call()
        except Exception as error:  # noqa: BLE001
            notify(f"Warning: logger={self._name} failed, and gets no more of this run: {error}")
            self._has_failed = True
        return not self._has_failed

    def _save(self) -> None:
        write_text(self._file, to_json(self._header | {"sent": self._sent}))
