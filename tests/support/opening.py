"""Opening a definition that calls providers."""

import json

from escfs_harness import ENV, define


def call(provider, **inputs):
    return {f"fn::open::{provider}": inputs}


def configure(escfs, **settings):
    escfs.write("config/config.yaml", json.dumps(settings))


def opened(escfs, value, env=None, **others):
    """What a value opens as. It may refer to the others."""
    escfs.init(ENV, define(it=value, **others))
    return escfs.values(ENV, env=env)["it"]


def failure(escfs, value, env=None, **others):
    """The first line of the message, which says why the value does not open."""
    escfs.init(ENV, define(it=value, **others))
    return next(it for it in escfs.fails("open", ENV, env=env).splitlines() if "failed" in it)


def rejection(escfs, value):
    """Why the value cannot be saved."""
    return escfs.fails("env", "init", ENV, "-f", "-", stdin=define(it=value))
