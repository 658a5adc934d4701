"""The installed units of the server. No systemd runs."""


def test_systemd_finds_no_fault_in_them(machine):
    done = machine("systemd-analyze", "verify", "escfs-serve.socket", "escfs-serve.service")
    assert done.stdout + done.stderr == ""
