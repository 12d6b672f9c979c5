"""A private one-node Slurm that listens on loopback only. It needs root, slurm-wlm and munge."""

import ipaddress
import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil

from support.needs import need

CONFIG = """\
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={controller_port}
SlurmdPort={node_port}
# Listen where the host's name resolves, rather than on every interface.
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
# A requeued job waits until its old credential has expired.
AuthInfo=socket={root}/munge.socket,cred_expire=5
StateSaveLocation={root}/state
SlurmdSpoolDir={root}/spool
SlurmctldPidFile={root}/slurmctld.pid
SlurmdPidFile={root}/slurmd.pid
MailProg=/bin/true
MpiDefault=none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
SelectType=select/cons_tres
SchedulerParameters=sched_interval=1,batch_sched_delay=0
SlurmdParameters=config_overrides
ReturnToService=2
# Like a cluster that requeues only the jobs that ask for it.
JobRequeue=0
PreemptType=preempt/partition_prio
PreemptMode=REQUEUE
# A pre-empted job has this long between SIGTERM and SIGKILL.
KillWait=10
GresTypes=gpu
NodeName={host} NodeAddr=127.0.0.1 CPUs=2 RealMemory=32768 Gres=gpu:2
PartitionName=main Nodes=ALL Default=YES MaxTime=INFINITE State=UP
PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF State=UP
"""


def wait_for(condition, what, seconds=300):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.1)
    return found


class Cluster:
    def __init__(self, root):
        self.root = root
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(("SLURM", "SBATCH"))}
        self.env = inherited | {"SLURM_CONF": str(root / "slurm.conf")}

    def run(self, *command):
        done = subprocess.run(command, env=self.env, capture_output=True, text=True, timeout=60)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def listening(self):
        """Every (program, address) that listens for this cluster, its jobs' included."""
        found = set()
        for process in self._processes():
            with suppress(psutil.Error):
                sockets = process.net_connections("inet")
                found |= {(process.name(), s.laddr.ip) for s in sockets if not s.raddr}
        return found

    def _processes(self):
        # Job steps leave their parent, so they are known by the configuration that they were given.
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if process.environ().get("SLURM_CONF") == self.env["SLURM_CONF"]:
                    yield process

    @contextmanager
    def daemon(self, *command):
        with (self.root / f"{command[0]}.log").open("w") as log:
            process = subprocess.Popen(command, env=self.env, stdout=log, stderr=log)
        try:
            yield
        finally:
            process.terminate()
            try:
                process.wait(30)
            except subprocess.TimeoutExpired:
                process.kill()

    def cancel_jobs(self):
        self.run("scancel", "--user=root", "--signal=KILL")
        wait_for(lambda: not self.run("squeue", "--noheader"), "the queue to empty", 60)


def is_loopback(address):
    return ipaddress.ip_address(address).is_loopback


def _free_ports():
    with socket.create_server(("127.0.0.1", 0)) as a, socket.create_server(("127.0.0.1", 0)) as b:
        return a.getsockname()[1], b.getsockname()[1]


def _configure(root, host):
    controller_port, node_port = _free_ports()
    (root / "slurm.conf").write_text(
        CONFIG.format(host=host, root=root, controller_port=controller_port, node_port=node_port)
    )
    # Slurm counts a GPU for each file named here. Jobs are granted them, and train on the CPU.
    for index in range(2):
        (root / f"gpu{index}").touch()
    (root / "gres.conf").write_text(f"Name=gpu File={root}/gpu[0-1]\n")
    (root / "munge.key").touch(0o600)
    (root / "munge.key").write_bytes(os.urandom(128))
    for folder in ("state", "spool"):
        (root / folder).mkdir()


@contextmanager
def one_node_cluster():
    need(all(map(shutil.which, ("munged", "slurmctld", "slurmd"))), "slurm-wlm and munge")
    need(os.geteuid() == 0, "root, to start Slurm")
    host = socket.gethostname()
    need(is_loopback(socket.gethostbyname(host)), f"the name {host} to resolve to loopback")

    with ExitStack() as stack:
        # munge wants a short path that everyone may enter, which pytest's folders are not.
        root = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="slurm-")))
        root.chmod(0o755)
        _configure(root, host.partition(".")[0])
        cluster = Cluster(root)
        files = [f"--{kind}-file={root}/munge.{kind}" for kind in ("key", "pid", "seed")]
        stack.enter_context(cluster.daemon("munged", "-F", f"--socket={root}/munge.socket", *files))
        wait_for((root / "munge.socket").exists, "munged", 30)
        stack.enter_context(cluster.daemon("slurmctld", "-D"))
        stack.enter_context(cluster.daemon("slurmd", "-D"))
        wait_for(lambda: cluster.run("sinfo", "-h", "-o", "%t").strip() == "idle", "the node", 60)
        stack.callback(cluster.cancel_jobs)
        assert all(is_loopback(address) for _, address in cluster.listening())
        yield cluster
