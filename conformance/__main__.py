"""The command as a process of its own, which may spare the interpreter some work."""

import atexit
import gc
import os
import sys

_OBJECTS_BETWEEN_COLLECTIONS = 100_000


def run() -> None:
    # Modules and syntax trees are many objects and no garbage: the collector would walk them again and again.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS, 5, 5)
    status = None

    @atexit.register  # the first to be registered runs last
    def leave() -> None:
        """Threads have ended and every clean-up has run. All that is left is to free each object."""
        if isinstance(status, int) and _flushed():
            os._exit(status)

    from conformance.cli import main

    try:
        main()
    except SystemExit as stop:
        status = stop.code
        raise


def _flushed() -> bool:
    try:
        for stream in filter(None, (sys.stdout, sys.stderr)):
            stream.flush()
    except (OSError, ValueError):  # the interpreter's own ending reports it
        return False
    return True


if __name__ == "__main__":
    run()
