"""The `darwinjit` command."""

import glob
import signal
import sys

from . import _native


def main() -> None:
    """Run the command with this process's arguments, and exit with its status."""
    # The command handles Ctrl-C itself, or is ended by it. Python's own handler would only note it for later.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    arguments = sys.argv[1:]
    if sys.platform == "win32":
        # The shells of Windows leave it to the program to expand a pattern.
        arguments = [name for pattern in arguments for name in sorted(glob.glob(pattern)) or [pattern]]
    sys.exit(_native.main(["darwinjit", *arguments]))


if __name__ == "__main__":
    main()
