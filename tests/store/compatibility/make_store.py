"""Makes a store to keep, with one of everything that a version can hold.

    python3 tests/store/compatibility/make_store.py build/escfs NAME [--large]

Run as root, it writes stores/NAME: the database, its throwaway key, a backup, the same store in
etcd, and what that version read. --large adds a definition of two chunks, and half a megabyte.
"""

import contextlib
import json
import lzma
import shutil
import sqlite3
import sys
import time
from pathlib import Path

sys.path.append(str(Path(__file__).parents[2] / "support"))

from escfs_harness import ALICE, BASE, ENV, Sandbox, define, eventually, secret, tool  # noqa: E402
from etcd_server import Etcd, span  # noqa: E402
from old_stores import BINARY, PASSWORD, STORES, Machine, describe  # noqa: E402

KEY_NOTICE = "The key and the token of this store are public, and only for tests."
LARGE_BYTES = 513 * 1024
ROTATED, TOKEN = "myorg/app/rotated", "myorg/app/token"
PLAIN = BASE, ENV, "myorg/app/copy", "myorg/app/revoked", "other/default/empty"
DEFINITION = f"""\
# A comment, which a store keeps.
description: The shop, in production
imports:
  - lib/base@v1
values:
  db:
    password:
      fn::secret: {PASSWORD}
    url: postgres://${{db.host}}:${{db.port}}/shop
  hosts: [a, b]
  nothing: null
  ratio: 1.5
  "@a/b é": true
  environmentVariables:
    DB_URL: ${{db.url}}
"""


def add_environments(run):
    def init(name, text):
        run(f"env init {name} -f -", stdin=text)

    init(BASE, define(db={"host": "db1", "port": 5432}, shared=secret("of the import")))
    run(f"env version tag {BASE}@v1")
    run(f"env set {BASE} db.host db2")
    init(ENV, define(db={"password": secret("leaked")}))
    run(f"env edit {ENV} -f -", stdin=DEFINITION)
    run(f"env version tag {ENV}@stable")
    run(f"env set {ENV} keystore --secret -f -", stdin=BINARY)
    run(f"env version retract {ENV}@2 --reason leaked")
    run(f"env tag {ENV} owner payments")
    run(f"env settings set {ENV} deletion-protected true")
    run(f"env access {ENV} --owner alice --group team -m u:bob:rx,g:team:r")
    run("env access myorg/app/ -m u:bob:rwx,d:g:team:rx")
    run(f"env clone {ENV} copy --preserve-history --preserve-rev-tags --preserve-env-tags")
    init("myorg/app/revoked", define("lib/base"))
    run(f"env access revoke {BASE} app/revoked")
    init("myorg/app/deleted", define(a=1))
    run("env rm myorg/app/deleted --yes")
    if "--large" in sys.argv:
        init("myorg/lib/large", define(text="x" * LARGE_BYTES, last=secret("at the end")))
    run("env init other/default/empty")


def add_rotation(run):
    """Returns the schedule's id."""
    run(f"env init {ROTATED} -f -", stdin=define(key={"fn::rotate::password": {"inputs": {}}}))
    run(f"env rotate {ROTATED}")
    soon = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() + 3))
    schedule = run(f"env schedule new {ROTATED} --once {soon}").split()[2]
    point, _ = run.mount()
    history = f"env schedule history {ROTATED} {schedule} --output json"
    eventually(lambda: run.answer(history)["output"]["events"])
    run("unmount", point)
    run(f"env schedule edit {ROTATED} {schedule} --cron", "0 0 29 2 *")
    return schedule


def add_oidc(run):
    inputs = {"audience": "service", "identityToken": {"version": "v2"}}
    run(f"env init {TOKEN} -f -", stdin=define(token={"fn::open::oidc": inputs}))
    run("oidc publish", run.escfs.new_directory())
    run("oidc rotate --force")
    run("oidc publish", run.escfs.new_directory())


def questions(names):
    yield "env ls --output json"
    yield from (f"env access {name} --output json" for name in ("myorg/", "myorg/app/"))
    for name in names:
        yield from (f"open {name} -f json", f"env get {name} --definition --show-secrets")
        for command in "version history", "version tag ls", "tag ls", "settings get", "access":
            yield f"env {command} {name} --output json"
    yield from (f"open {ENV}@{version} -f json" for version in (1, 2, 3, "stable"))
    yield from (f"env {each} {BASE} --output json" for each in ("access grants", "referrer list"))


def paths(directory, top):
    """All that is listed, and what an environment has unlisted."""
    for path in sorted(directory.iterdir()):
        yield path
        if len(path.relative_to(top).parts) == 3:
            yield from (path / ".esc" / name for name in ("definition.yaml", "history", "revision"))
            yield path / "@2"
        if path.is_dir() and path.name not in ("@latest", "token"):
            with contextlib.suppress(OSError):
                yield from paths(path, top)


def copy_database(escfs, folder):
    copy = escfs.directory / "copy.db"
    with contextlib.closing(sqlite3.connect(escfs.store / "store.db")) as database:
        with contextlib.closing(sqlite3.connect(copy)) as target:
            database.backup(target)
    (folder / "store.db.xz").write_bytes(lzma.compress(copy.read_bytes()))


def copy_to_etcd(run, folder):
    with Etcd() as etcd:
        store = etcd.new_store()
        run("restore --store", store, folder / "backup")
        pairs = etcd("kv/range", **span(store.prefix))["kvs"]
    items = {pair["key"]: pair.get("value", "") for pair in pairs}
    text = json.dumps({"name": store.name, "items": items})
    (folder / "etcd.json.xz").write_bytes(lzma.compress(text.encode()))


def make(escfs, folder):
    run = Machine(escfs)
    commands = run("--help")
    names, more, record = [*PLAIN], [], {"notice": KEY_NOTICE}
    add_environments(run)
    if "env schedule" in commands:
        schedule = add_rotation(run)
        add_oidc(run)
        names.append(ROTATED)
        more += [f"env schedule list {ROTATED} --output json", "oidc ls --output json"]
        more += [f"env schedule history {ROTATED} {schedule} --output json"]
        record["signs"] = TOKEN
    if "token new" in commands:
        record["token"] = run(f"token new deploy --user {ALICE} --expires 3650d").strip()
        run("key rotate")
        more += ["token ls --output json"]
    run(f"open {ENV}")
    record["events"] = run.answer("audit --output json")["output"]["events"]
    record["time"] = int(time.time())
    folder.mkdir()
    if "backup FILE" in commands:
        run("backup", folder / "backup")
        copy_to_etcd(run, folder)
    copy_database(escfs, folder)
    shutil.copyfile(escfs.key, folder / "test-only.key")
    record["commands"] = {line: run.answer(line) for line in (*questions(names), *more)}
    _, top = run.mount()
    record["files"] = {str(path.relative_to(top)): describe(path) for path in paths(top, top)}
    (folder / "expected.json").write_text(json.dumps(record, indent=1) + "\n")


def main(binary, name):
    escfs = Sandbox(None)
    with escfs.cleanup:
        escfs.binary = shutil.copy(binary, escfs.directory / "escfs")
        make(escfs, STORES.resolve() / name)


if __name__ == "__main__":
    if "--renamed" in sys.argv:
        main(*sys.argv[1:3])
    else:  # The audit log has the name of its host.
        script = 'hostname maker && exec "$@" --renamed'
        tool("unshare", "--uts", "sh", "-c", script, "-", sys.executable, *sys.argv, cwd=None)
