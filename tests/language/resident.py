"""Stands in for `subprocess.run` of clythc, with the one process of resident.cpp."""

import json
import select
import subprocess


class Resident:
    def __init__(self, program, folder):
        self._program = program
        self._outputs = folder / "stdout", folder / "stderr"
        self._process = None

    def run(self, command, cwd, timeout, **_):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        process = self._process = self._process or subprocess.Popen(self._program, **pipes)
        request = [cwd, *self._outputs, *command]
        print(json.dumps(list(map(str, request))), file=process.stdin, flush=True)
        if not select.select([process.stdout], [], [], timeout)[0]:
            process.kill()
        answer = process.stdout.readline()
        if not answer:
            self.close()
        status = int(answer) if answer else process.returncode
        return subprocess.CompletedProcess(
            command, status, *(path.read_bytes() for path in self._outputs)
        )

    def close(self):
        if self._process:
            self._process.communicate()
            self._process = None
