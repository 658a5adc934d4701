"""The refactoring that the manual teaches, from end to end."""

from escfs_harness import ENV, read_tree

DATABASE = """\
  db:
    host: db.example.com
    port: 5432
    password: {fn::secret: hunter2}
"""
REST = """\
  # Kept as it is.
  url: postgres://app:${db.password}@${db.host}:${db.port}/app
"""


def identities(path):
    """Of every file and directory, what a program would compare to notice a change."""
    stats = {each: each.stat() for each in [path, *path.rglob("*")]}
    return {each: (s.st_ino, s.st_mtime_ns, s.st_ctime_ns) for each, s in stats.items()}


def test_moving_values_to_an_import_changes_nothing_for_a_reader(escfs, mount):
    escfs.init(ENV, "values:\n" + DATABASE + REST)
    escfs.tag(f"{ENV}@stable")
    stable = mount / ENV / "@stable"
    before = escfs.values(ENV), read_tree(stable), identities(stable)

    escfs.init("myorg/db/prod", "values:\n" + DATABASE)
    escfs("env", "set", ENV, "imports[0]", "db/prod")
    escfs("env", "rm", ENV, "db")
    definition = (mount / ENV / ".esc/definition.yaml").read_text()
    assert REST in definition and "example.com" not in definition

    assert escfs("env", "diff", f"{ENV}@stable", "@latest", "--format", "json").stdout == ""
    report = escfs("env", "diff", f"{ENV}@stable", "@latest").stdout
    assert "# Definition" in report and "# Value" not in report

    escfs.tag(f"{ENV}@stable")
    escfs("env", "version", "retract", ENV, "--before", "@4")
    assert (stable / ".esc/revision").read_text() == "4\n"
    assert (escfs.values(ENV), read_tree(stable), identities(stable)) == before
