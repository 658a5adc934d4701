"""The paths, identifiers and excerpts in escfs-architecture(7) are those of the source."""

import re

from manual_pages import PAGES, TOP, example

PAGE = PAGES["escfs-architecture"].read_text()


def test_every_path_exists():
    paths = re.findall(r"(?<=[_* ])(?:core|fs|client|tests|scripts|\.ci)/[\w./-]*[a-z0-9]", PAGE)
    assert len(paths) > 50
    assert [path for path in paths if not (TOP / path).exists()] == []


def test_every_identifier_exists():
    identifier = re.compile(r"\b(?:esc|ESC|find|plan)_\w+")
    files = [path for folder in ("core", "fs", "client") for path in (TOP / folder).rglob("*.[ch]")]
    known = {name for path in files for name in identifier.findall(path.read_text())}
    named = set(identifier.findall(PAGE))
    assert len(named) > 30
    assert named - known == set()


def test_every_excerpt_is_in_its_file():
    """White space may differ, and "..." stands for what is left out."""
    excerpts = {
        "core/service/env/env.h": example("escfs-architecture", "ESC_DECLARE_OP"),
        "core/service/env/flush.c": example("escfs-architecture", "ESC_DEFINE_CHANGE"),
        "core/service/ops.c": example("escfs-architecture", "&esc_flush_op"),
        "client/cli/env/flush.c": example("escfs-architecture", "ESC_CALL"),
        "client/providers/oidc.c": example("escfs-architecture", "open_token"),
        "core/lang/parse/parse_call.c": example("escfs-architecture", "parse_any"),
        "core/lang/eval/functions.c": example("escfs-architecture", "to_base64"),
        "core/service/tree/dot_esc.c": example("escfs-architecture", "find_revision"),
    }
    for path, excerpt in excerpts.items():
        source = "".join((TOP / path).read_text().split())
        for part in excerpt.split("..."):
            assert "".join(part.split()) in source, f"{path} lacks {part}"
