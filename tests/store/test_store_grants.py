"""Evaluation follows the grants that saves record."""

import pytest
from escfs_harness import BASE, ENV, define


@pytest.mark.parametrize(
    "definition",
    [define("lib/base"), define(a="${environments.lib.base.a}")],
    ids=["import", "reference"],
)
def test_a_name_created_again_inherits_no_grant(escfs, definition):
    escfs.init(BASE, define(a="old"))
    escfs.init(ENV, definition)
    escfs.remove(BASE)
    assert "lib/base" in escfs.fails("open", ENV)
    escfs.init(BASE, define(a="new"))
    escfs.tag(f"{ENV}@stable")
    assert "lib/base" in escfs.fails("open", ENV)
    assert "escfs env access regrant" in escfs.edit(ENV, definition).stderr
    assert "lib/base" in escfs.fails("open", ENV)
    escfs("env", "access", "regrant", BASE, ENV)
    assert escfs.values(ENV) == {"a": "new"}


def test_a_save_does_not_grant_for_its_imports(escfs):
    escfs.init(BASE, define(a="old"))
    escfs.init("myorg/lib/middle", define("lib/base"))
    escfs.remove(BASE)
    escfs.init(BASE, define(a="new"))
    message = escfs.fails("env", "init", ENV, "-f", "-", stdin=define("lib/base", "lib/middle"))
    assert "lib/middle:1:14: error: cannot import" in message


def test_a_grant_outlasts_the_import_so_that_old_tags_open(escfs):
    escfs.init(BASE, define(a=1))
    escfs.init(ENV, define("lib/base"))
    escfs.tag(f"{ENV}@stable")
    escfs.edit(ENV, define(b=2))
    assert escfs.values(f"{ENV}@stable") == {"a": 1}


def test_an_import_never_comes_from_another_org(escfs):
    escfs.init("other/lib/base", define(a=1))
    for name in "lib/base", "other/lib/base":
        assert name in escfs.fails("env", "init", ENV, "-f", "-", stdin=define(name))
