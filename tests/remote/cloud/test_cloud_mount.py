"""The operations that only a mount asks for."""

import datetime
import errno

import pytest
from cloud_mock import json_reply
from escfs_harness import ENV, define, errno_of, eventually, read_tree


@pytest.mark.parametrize("page, lists_tags", [(500, False), (2, True)])
def test_a_short_history_is_outlined_from_one_page(esc, cloud, page, lists_tags):
    cloud.page = page
    for number in (2, 3, 4):
        cloud.put(ENV, define(a=number))
    cloud.tag(ENV, "stable", 2)
    mount = esc.mount()
    assert read_tree(mount / ENV) == {"a": b"4", "@latest": {"a": b"4"}, "@stable": {"a": b"2"}}
    assert bool(cloud.count("/versions/tags")) == lists_tags
    (mount / ENV / ".esc/definition.yaml").write_text(define(a=5))
    assert cloud.environments[ENV].text() == define(a=5)


def test_a_refused_save_quotes_nothing(esc, cloud):
    cloud.put(ENV, define(a=1))
    mount = esc.mount()
    save = (mount / ENV / ".esc/definition.yaml").write_text
    assert errno_of(save, "values:\n  a: ${hunter2}\n") == errno.EBADMSG
    errors = (mount / ENV / ".esc/errors").read_text()
    assert "definition.yaml:2:6: error" in errors
    assert "hunter2" not in errors + mount.log()


def test_only_an_environment_that_never_had_content_is_removed(esc, cloud):
    cloud.put(ENV, define(a=1))
    mount = esc.mount()
    (mount / "myorg/app/new").mkdir()
    assert "myorg/app/new" in cloud.environments
    (mount / "myorg/app/new").rmdir()
    assert errno_of((mount / ENV).rmdir) == errno.ENOTEMPTY
    assert list(cloud.environments) == [ENV]


def test_a_login_that_shows_its_expiry_ends_the_lease(esc, cloud):
    def expiring(reply):
        end = datetime.datetime.now(datetime.timezone.utc) + datetime.timedelta(seconds=5)
        token = {"value": f"number {len(cloud.sessions)}", "secret": True}
        return json_reply({"properties": {"token": token, "expiry": {"value": end.isoformat()}}})

    cloud.put(ENV)
    cloud.inject(expiring, "GET .*/open/")
    token = esc.mount("-o", "ttl=1h") / ENV / "token"
    first = token.read_text()
    eventually(lambda: token.read_text() != first)
