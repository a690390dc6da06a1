"""The `stickbreak` command."""

import signal
import sys

from ._core import command_line


def main() -> int:
    # Python's own handler would hold Ctrl-C back until the command had ended.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return command_line(sys.argv)


if __name__ == "__main__":
    sys.exit(main())
