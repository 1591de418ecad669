import os
import signal
import threading

import pytest
from hypothesis import settings

# A shell's background jobs start with Ctrl-C ignored, and several tests send it.
signal.signal(signal.SIGINT, signal.default_int_handler)

# Or each test with hardware would ask this computer not to sleep.
os.environ["DBUS_SYSTEM_BUS_ADDRESS"] = f"unix:path={os.devnull}"

# Containers often set this, and each command that a test starts would then compile the source again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def no_leaked_threads():
    before = set(threading.enumerate())
    yield
    assert not set(threading.enumerate()) - before


@pytest.fixture(scope="session")
def zaber_library():
    """It keeps a thread from its first event until exit, which is no test's leak."""
    from zaber_motion.events import event_executor

    event_executor.submit(int).result()
