"""The package's copy of the launcher: python3 -m osc_rma -n 4 python3 app.py."""

import os
import signal
import sys
from pathlib import Path

for ignored_by_python in signal.SIGPIPE, signal.SIGXFSZ:
    signal.signal(ignored_by_python, signal.SIG_DFL)
os.execv(Path(__file__).with_name("oscrun"), ["oscrun", *sys.argv[1:]])
