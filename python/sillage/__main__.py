"""The `sillage` command."""

import signal
import sys

from sillage import _native


def main() -> int:
    """Runs the command on this process's arguments, and gives its status."""
    # Python's own handler only leaves a note, which nothing would read until the command ends.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.main(["sillage", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
