"""Long work stands still while a key is answered."""

import threading
from types import SimpleNamespace

from warm_tui.tui import typeahead, working


async def test_work_pauses_for_a_later_key_and_not_for_the_key_that_began_it(start, monkeypatch):
    clock = SimpleNamespace(now=0.0, monotonic=lambda: clock.now, sleep=lambda seconds: pauses.append(seconds))
    pauses, began, go_on = [], threading.Event(), threading.Event()

    def task(cancelled):
        cancelled()
        at_its_start = list(pauses)
        began.set()
        go_on.wait()
        cancelled()
        clock.now += 1
        cancelled()
        return at_its_start

    async with start() as app:
        app.app.follower.stop()
        for module in (typeahead, working):
            monkeypatch.setattr(module, "time", clock)
        app.app.post_message(typeahead.events.Key("f9", None))
        results = []
        app.screen.work("long", task, results.append)
        await app.until(began.is_set)
        clock.now = 0.0625
        app.app.post_message(typeahead.events.Key("f9", None))
        go_on.set()
        await app.until(lambda: results)
    assert results == [[]] and [round(each, 6) for each in pauses] == [typeahead.ANSWER_SECONDS]
