"""What `upheld up` decides and prints around the stack, which these tests do not start."""

import subprocess

import pytest

from upheld.cli.welcome import show_addresses
from upheld.stack import local, ports
from upheld.stack.folder import State


@pytest.mark.parametrize(("options", "moves"), [(["--demo"], True), ([], False), (["--demo", "--port", "{}"], False)])
def test_only_a_demo_that_names_no_port_moves_off_a_busy_one(upheld, monkeypatch, options, moves):
    chosen = []
    monkeypatch.setattr(local, "run", lambda folder, port, on_ready: chosen.append(port))
    with ports.listen(ports.LOOPBACK, 0) as listener:
        busy = listener.getsockname()[1]
        monkeypatch.setattr(ports, "API", busy)
        upheld("up", *(option.format(busy) for option in options))

    assert chosen == [0 if moves else busy]


def test_another_terminal_is_told_how_to_find_the_command_and_the_stack(monkeypatch, capsys, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    folder = tmp_path / "my data"
    show_addresses(State(), folder, "link")
    export = capsys.readouterr().out.strip().splitlines()[-1]

    script = f'{export}; command -v upheld && echo "$UPHELD_DATA_DIR"'
    shell = subprocess.run(["/bin/sh", "-c", script], capture_output=True, text=True)

    assert shell.stdout.endswith(f"/upheld\n{folder}\n")


def test_starting_does_not_wait_for_the_models_of_other_languages(monkeypatch, tmp_path):
    def stop_at(supervisor, command):
        raise SystemExit(command)

    monkeypatch.setattr(local.Supervisor, "call", stop_at)
    with pytest.raises(SystemExit) as stopped:
        local.run(tmp_path, 0, print)

    assert stopped.value.code[-3:] == ["models", "pull", "--english-only"]
