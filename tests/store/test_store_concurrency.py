"""Many processes use one store at once."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from escfs_harness import ENV, define, secret

WORKERS = 8


def together(function, arguments):
    with ThreadPoolExecutor(WORKERS) as pool:
        return list(pool.map(function, arguments))


@pytest.mark.parametrize("attempt", range(5))
def test_they_create_one_store_and_one_key(escfs, attempt):
    names = [f"myorg/app/e{n}" for n in range(WORKERS)]
    together(lambda name: escfs.init(name, define(a=secret(name))), names)
    assert list(escfs.config.iterdir()) == [escfs.key]
    assert together(lambda name: escfs.values(name, "a"), names) == escfs.names() == names


@pytest.mark.embedded
def test_one_of_them_says_that_it_created_the_store(escfs):
    for store in "abcde":
        runs = together(
            lambda n: escfs("env", "init", f"{ENV}{n}", "--store", store), range(WORKERS)
        )
        assert sum("Created a store" in run.stderr for run in runs) == 1


def test_one_of_them_creates_a_name(escfs):
    runs = together(lambda n: escfs.init(ENV, define(n=n), status=None), range(WORKERS))
    (winner,) = (n for n, run in enumerate(runs) if run.returncode == 0)
    assert sum("already exists" in run.stderr for run in runs) == WORKERS - 1
    assert escfs.values(ENV) == {"n": winner}


def test_no_save_or_tag_is_lost(escfs):
    escfs("env", "init", ENV)
    count = 6 * WORKERS

    def save_and_tag(n):
        escfs.edit(ENV, define(n=secret(str(n))))
        escfs.tag(f"{ENV}@t{n}")

    together(save_and_tag, range(count))
    saved = together(lambda n: escfs.values(f"{ENV}@{n}", "n"), range(2, count + 2))
    assert sorted(map(int, saved)) == list(range(count))
    assert "no revision" in escfs.fails("open", f"{ENV}@{count + 2}")
    # Each tag was made after its own save, so it names that revision or a later one.
    for n, tagged in enumerate(together(lambda n: escfs.values(f"{ENV}@t{n}", "n"), range(count))):
        assert saved.index(tagged) >= saved.index(str(n))
    assert len(escfs.events(ENV, event="save")) == len(escfs.events(ENV, event="tag")) == count
