import sys

import pytest

from lanewise.cli import commands


@pytest.fixture
def run(monkeypatch, capsys, tmp_path):
    """Runs a command line in an empty folder. It gives what was printed, or the message for a mistake."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))

    def run(line, status=0):
        monkeypatch.setattr(sys, "argv", ["lanewise", *line.split()])
        with pytest.raises(SystemExit) as stop:
            commands.run()
        out, err = capsys.readouterr()
        assert stop.value.code == status, err
        return err if status == 2 else out

    return run
