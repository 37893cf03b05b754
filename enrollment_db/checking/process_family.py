"""A process together with all that it starts, which can be awaited and stopped as one."""

import os
import signal
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress

if sys.platform == "win32":
    import ctypes

    import win32job
    import win32process

    class ProcessFamily:
        """A job object. The first process is held until it is in the job, so that no child escapes."""

        def __init__(self, command: list[str] | str, environment: Mapping[str, str]) -> None:
            self._job = win32job.CreateJobObject(None, "")
            self.first = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                env=environment,
                creationflags=win32process.CREATE_SUSPENDED | subprocess.CREATE_NO_WINDOW,
            )
            handle = self.first._handle  # type: ignore[attr-defined]
            win32job.AssignProcessToJobObject(self._job, handle)
            ctypes.windll.ntdll.NtResumeProcess(ctypes.c_void_p(handle))

        def is_running(self) -> bool:
            counts = win32job.QueryInformationJobObject(
                self._job, win32job.JobObjectBasicAccountingInformation
            )
            return bool(counts["ActiveProcesses"])

        def kill(self) -> None:
            win32job.TerminateJobObject(self._job, 1)

else:

    class ProcessFamily:
        """A process group. macOS answers with PermissionError once only zombies are left of it."""

        def __init__(self, command: list[str] | str, environment: Mapping[str, str]) -> None:
            self.first = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                env=environment,
                start_new_session=True,
            )

        def is_running(self) -> bool:
            return self._signal(0)

        def kill(self) -> None:
            self._signal(signal.SIGKILL)

        def _signal(self, number: int) -> bool:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.first.pid, number)
                return True
            return False
