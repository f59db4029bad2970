import logging

from retag.system import progress


def test_with_no_terminal_a_line_each_minute_gives_the_rate_and_the_time_left(monkeypatch, caplog):
    now = [0.0]
    monkeypatch.setattr(progress.time, "monotonic", lambda: now[0])
    with caplog.at_level(logging.INFO), progress.progress("extract", 4000, "photo", 400) as bar:
        for now[0] in (30.0, 60.0, 90.0):
            bar.update(600)
    assert caplog.messages[1:] == ["extract: 1,600 of 4,000 photos, 20.0 a second, 02:00 left"]
