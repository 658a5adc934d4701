"""The forms of .env and YAML that other programs write, and the formats that are not read."""

import pytest
from edit_support import definition, is_secret
from escfs_harness import ENV


def load(escfs, text, *flags, **options):
    return escfs("env", "import", ENV, "-", *flags, stdin=text, **options)


def variables(escfs):
    return escfs.values(ENV, "environmentVariables")


def warnings(done):
    return [line for line in done.stderr.splitlines() if "warning" in line]


def test_a_name_of_the_file_becomes_a_reference(escfs):
    done = load(
        escfs,
        "SITE=Shop\nSENDER=\"${SITE}\"\nLOGS=${SITE}/logs\nLATER=${a.b}\na.b=1\nSINGLE='${SITE}'\n"
        'ESCAPED="\\${SITE}"\nDB=pg://app:canary$$@${SITE}/x\n',
    )
    assert warnings(done) == [] and b"canary" not in definition(escfs)
    escfs("env", "set", ENV, "environmentVariables.SITE", "7")
    assert variables(escfs) == {
        **{"SITE": 7, "SENDER": 7, "LOGS": "7/logs", "LATER": "1", "a.b": "1"},
        **{"SINGLE": "${SITE}", "ESCAPED": "${SITE}", "DB": "pg://app:canary$$@7/x"},
    }
    assert is_secret(escfs, "environmentVariables.DB")
    assert not is_secret(escfs, "environmentVariables.LOGS")


def test_what_a_secret_is_taken_from_is_secret(escfs):
    load(escfs, "A=canary\nB=${A}\nPASSWORD=${B}\nHOST=db\nDSN=pg://${HOST}/x\n")
    assert b"canary" not in definition(escfs) and variables(escfs)["PASSWORD"] == "canary"
    assert not is_secret(escfs, "environmentVariables.HOST")


def test_references_follow_the_path(escfs):
    load(escfs, "A=1\nB=${A}2\n", "--path", 'app["x y"]')
    assert escfs.values(ENV, "app") == {"x y": {"A": "1", "B": "12"}}


@pytest.mark.parametrize("text", ["$SITE/logs", "${HOME}", "${KEPT}:/x", "${SITE:-x}", "$${SITE}"])
def test_any_other_variable_is_kept_with_a_warning(escfs, text):
    (warning,) = warnings(load(escfs, f"SITE=Shop\nKEPT={text}\n"))
    assert ":2:1:" in warning and '"KEPT"' in warning and variables(escfs)["KEPT"] == text


def test_no_expand_keeps_the_text(escfs):
    text = "A=1\nB=${A}\nA=2\n"
    assert "--no-expand" in escfs.fails("env", "import", ENV, "-", stdin=text)
    load(escfs, text, "--no-expand")
    assert variables(escfs) == {"A": "2", "B": "${A}"}


def test_quotes_and_colons_as_other_programs_write_them(escfs):
    text = "MOTTO='we\\'re open'\nDIR='C:\\tools\\'\nEND='x\\''\nA: 1\nB: \"b c\" # why\n"
    assert warnings(load(escfs, text)) == []
    assert variables(escfs) == {
        **{"MOTTO": "we're open", "DIR": "C:\\tools\\", "END": "x'"},
        **{"A": "1", "B": "b c"},
    }


@pytest.mark.parametrize(
    "line, cause",
    [("NAME", "has no ="), ("export NAME # c", "has no ="), ("db:", "colon"), ("a:1", "colon")],
)
def test_a_line_that_is_no_assignment_is_explained(escfs, line, cause):
    message = escfs.fails("env", "import", ENV, "-", stdin=f"A=1\n{line}\n")
    assert ":2:1:" in message and cause in message and "quotes" not in message


@pytest.mark.parametrize(
    "text, change",
    [
        (r'KEY="D:\tools\new"', r"\n became a newline, \t became a tab"),
        (r'KEY="\\server\share"', r"\\ became one backslash"),
        ('KEY={"tag":"no #1"}', "cut at a #"),
        ('KEY={"tag":"no # 1"}', "cut at a #"),
        ("KEY=top #rest", "cut at a #"),
        ("KEY= #ff0000", "cut at a #"),
        (r"KEY='a\' #b'", "cut at a #"),
        ("KEY: top #rest", "cut at a #"),
        ("KEY: &top rest", "lost its first word"),
    ],
)
def test_a_value_that_was_changed_is_named(escfs, text, change):
    (warning,) = warnings(load(escfs, text))
    assert '"KEY"' in warning and change in warning and "rest " not in warning


def test_aliases_and_merges_are_expanded(escfs):
    text = """
        base: &base {host: &host db, port: 1, tls: {on: 1}}
        more: &more {port: 2, pool: 3}
        prod:
          port: 4
          <<: [*base, *more]
          tls: {}
        test: {<<: *more, hosts: [*host], "<<": x}
        ports: {80: web, 1.10: a, 007: b, True: c, ~: d}
    """
    assert warnings(load(escfs, text)) == []
    values = escfs.values(ENV)
    assert values["prod"] == {"host": "db", "port": 4, "tls": {}, "pool": 3}
    assert values["test"] == {"port": 2, "pool": 3, "hosts": ["db"], "<<": "x"}
    assert values["ports"] == {"80": "web", "1.10": "a", "007": "b", "True": "c", "~": "d"}


def chain(count, link):
    lines = (f"a{i + 1}: &a{i + 1} {link.replace('*', f'*a{i}')}\n" for i in range(count))
    return "a0: &a0 {k: x}\n" + "".join(lines)


@pytest.mark.parametrize(
    "text, message",
    [
        (chain(40, "[*, *, *, *]"), "too large"),
        (chain(40, "{<<: [*, *, *, *]}"), "too large"),
        (chain(300, "[*]"), "too deep"),
        ("a: &a [*a]", "no anchor"),
        ("a: {<<: 1}", "merges a mapping"),
    ],
    ids=["lists", "merges", "depth", "cycle", "scalar"],
)
def test_aliases_have_limits(escfs, text, message):
    assert message in escfs.fails("env", "import", ENV, "-", stdin=text)


@pytest.mark.parametrize(
    "name, text, form",
    [
        ("app.toml", '[db]\nhost = "canary"\n', "TOML"),
        ("app.toml", "ports = [1, 2]\n", "TOML"),
        ("app", '# Settings\ntitle = "x"\n\n[[db]]\nhost = "canary"\n', "TOML or INI"),
        ("app.ini", "; Settings\n[db]\nhost=canary\n", "INI"),
        ("app", '<?xml version="1.0"?>\n<a>canary</a>\n', "XML"),
    ],
)
def test_a_format_that_is_not_read_is_named(escfs, name, text, form):
    message = escfs.fails("env", "import", ENV, escfs.write(name, text))
    assert f"looks like {form}, but only .env, JSON and YAML" in message and "canary" not in message
