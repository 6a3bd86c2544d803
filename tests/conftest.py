import signal

from hypothesis import settings

signal.signal(signal.SIGINT, signal.default_int_handler)  # a run started in the background would ignore Ctrl-C

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
