"""Plug-ins that count their calls, and whose replies a test controls."""

import json

SCRIPT = """#!/bin/sh
cd "{directory}" || exit
cat > "input.$$"
echo $$ >> calls
while [ -e hold ]; do sleep 0.02; done
[ -e status ] && {{ echo "upstream says no" >&2; exit "$(cat status)"; }}
sed "s/CALL/$(wc -l < calls)/g" reply
"""


class Upstream:
    """The provider NAME. In its reply, CALL stands for the number of the call."""

    def __init__(self, escfs, name, value, **fields):
        self.name = name
        self.directory = escfs.new_directory()
        (self.directory / "calls").touch()
        self.reply(value, **fields)
        script = escfs.write(f"config/providers/{name}", SCRIPT.format(directory=self.directory))
        script.chmod(0o755)
        escfs.cleanup.callback(self.release)

    def __call__(self, **inputs):
        return {f"fn::open::{self.name}": inputs}

    def reply(self, value, **fields):
        staged = self.directory / "staged"
        staged.write_text(json.dumps({"value": value, **fields}))
        staged.rename(self.directory / "reply")
        (self.directory / "status").unlink(missing_ok=True)

    def fail(self, status=1):
        (self.directory / "status").write_text(str(status))

    def hold(self):
        (self.directory / "hold").touch()

    def release(self):
        (self.directory / "hold").unlink(missing_ok=True)

    @property
    def calls(self):
        return len((self.directory / "calls").read_text().split())

    @property
    def last_inputs(self):
        last = (self.directory / "calls").read_text().split()[-1]
        return json.loads((self.directory / f"input.{last}").read_text())["inputs"]
