"""Going into and out of checkpoint mode. The mode itself is a setting, so it outlasts a restart."""

from functools import partial

from PySide6.QtWidgets import QWidget

from gui.station import Station
from gui.theme import Tone
from gui.widgets.form import Form


def enter_checkpoint(parent: QWidget, station: Station) -> None:
    feed, state = station.feed, station.state
    if feed.source is None or not feed.source.live:
        station.notify(
            "Checkpoint mode needs a camera or a watched folder. Choose one as the source.", Tone.WARN
        )
        return
    text = "Full screen, checks only, from the live source. Leaving it needs a supervisor."
    form = Form(parent, "Start checkpoint mode?", text)
    source = station.settings.source if feed.source is feed.synthetic else feed.name
    work = partial(station.registry.settings.update, source=source, checkpoint_mode=True)
    start = partial(station.change, work, "")

    def go_on() -> None:
        form.accept()
        if is_guarded:
            start()
        else:
            station.supervision.set_passphrase(start)

    is_guarded = state.has_supervisor or state.has_accounts
    form.ask("Start" if is_guarded else "Set a passphrase and start…", go_on)


def leave_checkpoint(station: Station) -> None:
    station.change(partial(station.registry.settings.update, checkpoint_mode=False), "")
