"""The README and the manual's pages, and the examples in them."""

import re
from pathlib import Path

TOP = Path(__file__).parents[2]
PAGES = {path.name.partition(".")[0]: path for path in TOP.glob("man/*.scd")}
SOURCES = {**PAGES, "README": TOP / "README.md"}
HOST = re.compile(
    r"(?<=://)(?![^/\s]*@)[\w.-]+|[\w.-]*\.(?:example|com|org|net|io)\b|\b[a-z]+\d:\d{2,5}\b"
    r"|\b\d+\.\d+\.\d+\.\d+\b(?!/)"
)


def blocks(page):
    """As a reader sees them."""
    found = re.findall(r"^```\w*\n(.*?)^```$", SOURCES[page].read_text(), re.M | re.S)
    return found if page == "README" else [re.sub(r"\\(.)", r"\1", each) for each in found]


def block(page, words):
    found = [each for each in blocks(page) if words in each]
    assert len(found) == 1, f"{page} has {len(found)} examples with {words!r}"
    return found[0]


def example(page, words, replacements=None):
    """The one example with these words. Every host that it names must be replaced by loopback."""
    text = block(page, words)
    for old, new in (replacements or {}).items():
        assert old in text
        text = text.replace(old, str(new))
    assert set(HOST.findall(text)) <= {"127.0.0.1"}, text
    return text


def steps(session):
    """Each command of a console session, with the output that is shown for it."""
    parts = re.split(r"^[#$] ((?:.*\\\n)*.*)\n", session, flags=re.M)
    assert parts[0] == ""
    return list(zip(parts[1::2], parts[2::2]))
