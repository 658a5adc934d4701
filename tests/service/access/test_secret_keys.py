"""The keys inside a secret object are a part of the secret, and stay out of the audit log."""

import errno
import json

from access_support import open_session
from escfs_harness import BASE, ENV, define, errno_of, secret
from plugins import Upstream

HIDDEN = json.dumps({"sk_canary": {"deep_canary": "1"}, "list": [{"item_canary": "2"}]})


def fill(escfs, **more):
    keys = {"fn::fromJSON": secret(HIDDEN)}
    escfs.init(BASE, define(app={"keys": keys, "plain": {"pw": secret("3")}}, **more))
    escfs.init(ENV, define("lib/base"))


def log_of(escfs):
    log = escfs("audit", BASE, "--output", "json").stdout
    assert "canary" not in log
    return json.loads(log)["events"]


def test_in_a_mount(escfs, mount):
    fill(escfs)
    app = mount / ENV / "app"
    for name in "sk_canary/deep_canary", "list/0/item_canary", "sk_canary/.esc/values.json":
        assert (app / "keys" / name).read_text()
    assert (mount / ENV / "@2/app/keys/sk_canary/deep_canary").read_text() == "1"
    assert (app / "plain/pw").read_text() == "3"
    mount.unmount()
    paths = {each["path"] for each in log_of(escfs) if each["event"] == "open"}
    assert paths == {f"{ENV}/app/keys", f"{ENV}/@2/app/keys", f"{ENV}/app/plain/pw"}


def test_when_the_evaluation_fails(escfs, mount):
    fill(escfs)
    path = mount / ENV / "app/keys/sk_canary/deep_canary"
    assert path.read_text() == "1"
    escfs("env", "access", "revoke", BASE, "app/prod")
    assert errno_of(path.read_text) == errno.EIO
    mount.unmount()
    assert escfs.events(ENV, event="open", outcome="error")
    assert "canary" not in escfs("audit").stdout


def test_from_a_provider(escfs, mount):
    fill(escfs, raw=Upstream(escfs, "a", HIDDEN)(), parsed={"fn::fromJSON": "${raw}"})
    assert (mount / ENV / "parsed/sk_canary/deep_canary").read_text() == "1"
    mount.unmount()
    assert f"{ENV}/parsed" in {each["path"] for each in log_of(escfs)}


def test_in_a_session(escfs, api):
    fill(escfs)
    session = open_session(api, ENV)
    for name in "app.keys.sk_canary.deep_canary", "app.keys.list[0].item_canary", "app.plain.pw":
        assert api.get(f"{session}?property={name}").status == 200
    api.stop()
    details = {each["detail"] for each in log_of(escfs) if each["event"] == "read"}
    assert details == {'"app.keys"', '"app.plain.pw"'}


def extend(escfs):
    fill(escfs)
    escfs.edit(ENV, define("lib/base", app={"keys": {"extra": "4"}}))


def test_a_mount_when_an_importer_adds_a_key(escfs):
    extend(escfs)
    mount = escfs.mount()
    assert (mount / ENV / "app/keys/sk_canary/deep_canary").read_text() == "1"
    mount.unmount()
    assert f"{ENV}/app/keys" in {each["path"] for each in log_of(escfs)}


def test_a_session_when_an_importer_adds_a_key(escfs, api):
    extend(escfs)
    assert (
        api.get(f"{open_session(api, ENV)}?property=app.keys.sk_canary.deep_canary").status == 200
    )
    api.stop()
    assert {each["detail"] for each in log_of(escfs) if each["event"] == "read"} == {'"app.keys"'}


def test_get_and_diff_when_an_importer_adds_a_key(escfs):
    extend(escfs)
    shown = escfs("env", "get", ENV, "app.keys", "--value", "json").stdout
    assert json.loads(shown) == {"extra": "4", "[secret]": "[secret]"}
    assert "canary" not in escfs("env", "get", ENV).stdout
    assert "canary" not in escfs("env", "diff", f"{ENV}@1", "@3", status=None).stdout
    assert "sk_canary" in escfs("env", "get", ENV, "--show-secrets").stdout
