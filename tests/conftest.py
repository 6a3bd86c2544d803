import signal

import pytest
from hypothesis import settings

from lanewise.runtimes.cpu import splitting, teams, threads

signal.signal(signal.SIGINT, signal.default_int_handler)  # a run started in the background would ignore Ctrl-C

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture
def shares(monkeypatch):
    """Gives the machine eight cores, and lists the threads of each call that lanewise shares among its own."""
    counts, team_run, share_out = [], teams._Team.run, splitting.share_out

    def counted_run(team, begin, end, count, *rest):
        counts.append(count)
        team_run(team, begin, end, count, *rest)

    monkeypatch.setattr(teams._Team, "run", counted_run)
    monkeypatch.setattr(splitting, "share_out", lambda *args: counts.append(args[-1]) or share_out(*args))
    monkeypatch.setattr(threads, "_cores", lambda: 8)
    monkeypatch.setattr(threads, "_requested", None)
    for variable in "LANEWISE_NUM_THREADS", "OMP_NUM_THREADS":
        monkeypatch.delenv(variable, raising=False)
    threads.MOST_THREADS.value = 0
    yield counts
    threads.MOST_THREADS.value = 0
