"""Ctrl-C, progress, other threads and the command."""

import signal
import subprocess
import sys
from pathlib import Path

import stickbreak

ENDLESS = """
import signal, sys, threading, time, stickbreak

# A job in the background inherits a Ctrl-C that is ignored.
signal.signal(signal.SIGINT, signal.default_int_handler)

def speak():
    while not sys._current_frames()[threading.main_thread().ident].f_code.co_name == "call":
        time.sleep(0.01)
    time.sleep(1)
    print("<thread>", file=sys.stderr, flush=True)

threading.Thread(target=speak).start()
try:
    stickbreak.irt(sys.argv[1], model="2pl", draws=200_000, out=sys.argv[2], progress=True)
except KeyboardInterrupt:
    print(stickbreak.prior(10).units)
"""


def test_a_fit_shows_progress_lets_threads_run_and_stops_for_ctrl_c(examples, tmp_path):
    command = [sys.executable, "-c", ENDLESS, examples / "bimodal_simulated.csv", tmp_path / "run"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as child:
        try:
            seen = ""
            while not ("sampling [" in seen and "<thread>" in seen):
                letter = child.stderr.read(1)
                assert letter, seen
                seen += letter
            child.send_signal(signal.SIGINT)
            assert f'stickbreak.resume("{tmp_path / "run"}")' in child.stderr.read()
            assert child.stdout.read() == "10\n"
        finally:
            child.kill()
    assert not stickbreak.load(tmp_path / "run").finished


def test_the_command_needs_no_pandas_and_keeps_its_exit_status(tmp_path):
    command = Path(sys.executable).with_name("stickbreak")
    assert subprocess.run([command, "prior", "--units", "0"], capture_output=True).returncode == 2
    check = "import sys, stickbreak.__main__; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], cwd=tmp_path).returncode == 0
