"""The installed completion scripts. tests/cli tries those that the command prints."""

import pytest


@pytest.mark.parametrize(
    "shell, path",
    [
        ("bash", "bash-completion/completions/escfs"),
        ("fish", "fish/vendor_completions.d/escfs.fish"),
        ("zsh", "zsh/site-functions/_escfs"),
    ],
)
def test_each_is_the_one_that_the_command_prints(escfs, installation, shell, path):
    assert (installation.files / "share" / path).read_text() == escfs("completion", shell).stdout
