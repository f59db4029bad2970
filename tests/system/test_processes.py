import signal

from retag.system.processes import Processes


def test_workers_start_with_no_signal_masks_as_on_windows(monkeypatch):
    with Processes(1) as first:  # loky's own start for POSIX, which Windows has no need of
        first.submit(abs, 0).result()
    monkeypatch.delattr(signal, "pthread_sigmask", raising=False)
    with Processes(1) as pool:
        assert pool.submit(signal.getsignal, signal.SIGINT).result() == signal.SIG_IGN
