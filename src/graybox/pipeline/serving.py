"""The vLLM server of a job: started at first use, waited for, and ended with the job."""

import gc
import os
import secrets
import socket
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import psutil  # type: ignore[import-untyped]

from graybox.errors import CheckFailed, InputError
from graybox.llm.hub import ModelFiles
from graybox.pipeline.config import VllmSettings
from graybox.states.slurm import secret_variables

if TYPE_CHECKING:
    from graybox.llm.served import Endpoint

#: Longer contexts would only reserve memory that no prompt uses.
MOST_TOKENS = 32768
#: The rest of each GPU is left to the job's own process.
GPU_SHARE = 0.85
_END_SECONDS, _PAUSE_SECONDS, _LOG_LINES = 20, 0.5, 5


def free_gpus() -> None:
    """A model that is no longer used sits in reference cycles, and then in torch's cache."""
    import torch

    if torch.cuda.is_initialized():
        gc.collect()
        torch.cuda.empty_cache()


class ServerSlot:
    """One server at a time, since each takes the job's GPUs."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._ready: tuple[ModelFiles, Endpoint] | None = None

    def serve(
        self, settings: VllmSettings, files: ModelFiles, *, precision: str, gpus: int, log: Path
    ) -> "Endpoint":
        if self._ready is None or self._ready[0] != files:
            self.end()
            try:
                endpoint = self._start(settings, files, precision, gpus, log)
                self._wait(endpoint, settings.startup_minutes, log)
            except BaseException:
                self.end()
                raise
            self._ready = files, endpoint
        return self._ready[1]

    def end(self) -> None:
        """Its workers too, which would keep the GPUs' memory."""
        process, self._process, self._ready = self._process, None, None
        if process is None or process.poll() is not None:
            return
        family = [parent := psutil.Process(process.pid), *parent.children(recursive=True)]
        for stop in (psutil.Process.terminate, psutil.Process.kill):
            for member in family:
                with suppress(psutil.NoSuchProcess):
                    stop(member)
            with suppress(subprocess.TimeoutExpired):
                process.wait(_END_SECONDS)

    def _start(
        self, settings: VllmSettings, files: ModelFiles, precision: str, gpus: int, log: Path
    ) -> "Endpoint":
        from graybox.llm.loading import context_limit, load_config
        from graybox.llm.served import LOGPROBS, Endpoint

        free_gpus()
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        # Other jobs share the node's loopback. The name tells our server from theirs.
        endpoint = Endpoint(f"http://127.0.0.1:{port}", f"m{secrets.token_hex(8)}", secrets.token_hex(16))
        flags = {
            "--host": "127.0.0.1",
            "--port": port,
            "--served-model-name": endpoint.model,
            "--dtype": precision,
            "--tensor-parallel-size": max(1, gpus),
            "--max-model-len": min(MOST_TOKENS, context_limit(load_config(files)) or MOST_TOKENS),
            "--gpu-memory-utilization": GPU_SHARE,
            "--max-logprobs": LOGPROBS,
            # Or the model's own top_p and penalties would apply.
            "--generation-config": "vllm",
        }
        command = [*settings.command, "serve", str(files.folder)]
        command += [*(str(word) for flag in flags.items() for word in flag), *settings.options]
        environment = {name: os.environ[name] for name in os.environ.keys() - secret_variables()}
        environment |= {"VLLM_API_KEY": endpoint.key, "VLLM_NO_USAGE_STATS": "1"}
        log.parent.mkdir(parents=True, exist_ok=True)
        # It stays in the job's process group, so whatever kills the job kills it.
        with log.open("wb") as out:
            try:
                self._process = subprocess.Popen(
                    command, stdin=subprocess.DEVNULL, stdout=out, stderr=out, env=environment
                )
            except OSError as error:
                raise InputError(f"cannot start {settings.command[0]}: {error.strerror}") from None
        return endpoint

    def _wait(self, endpoint: "Endpoint", minutes: float, log: Path) -> None:
        assert self._process is not None
        deadline = time.monotonic() + 60 * minutes
        while (status := self._process.poll()) is None and time.monotonic() < deadline:
            with suppress(CheckFailed):
                if endpoint.model in (it["id"] for it in endpoint.ask("/v1/models", seconds=5)["data"]):
                    return
            time.sleep(_PAUSE_SECONDS)
        what = f"was not ready in {minutes:g} minutes" if status is None else f"exited with status {status}"
        last = log.read_text(errors="replace").splitlines()[-_LOG_LINES:]
        raise CheckFailed("\n".join([f"vLLM {what}; {log} ends:", *last]))


SERVER = ServerSlot()
