"""Launching a kernel, in the process that has a head start if there is one."""

import asyncio
import os
from typing import Any

from jupyter_client.provisioning.local_provisioner import LocalProvisioner
from jupyter_server.services.kernels.kernelmanager import ServerKernelManager

from mimlviz.serve import head_start


class _Provisioner(LocalProvisioner):
    async def launch_kernel(self, cmd: list[str], **kwargs: Any) -> Any:
        if not (process := head_start.take()):
            return await super().launch_kernel(cmd, **kwargs)
        self.process, self.pid = process, process.pid
        self.pgid = os.getpgid(process.pid) if hasattr(os, "getpgid") else None
        arguments = process, cmd[cmd.index("-f") :], kwargs["env"], kwargs["cwd"]
        await asyncio.to_thread(head_start.become_kernel, *arguments)  # it may still be importing
        return self.connection_info


class KernelManager(ServerKernelManager):
    async def _async_pre_start_kernel(self, **kwargs: Any) -> Any:
        self.provisioner = _Provisioner(
            kernel_id=kwargs["kernel_id"], kernel_spec=self.kernel_spec, parent=self
        )
        return await super()._async_pre_start_kernel(**kwargs)
