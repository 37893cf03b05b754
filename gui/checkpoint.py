"""Going into and out of checkpoint mode. The mode itself is a setting, so it outlasts a restart."""

from functools import partial

from PySide6.QtWidgets import QWidget

from gui.station import Station
from gui.theme import Tone
from gui.widgets.form import Form


def enter_checkpoint(parent: QWidget, station: Station) -> None:
    feed = station.feed
    if feed.source is None or not feed.source.live:
        station.notify(
            "Checkpoint mode needs a camera or a watched folder. Choose one as the source.", Tone.WARN
        )
        return
    text = "Full screen, checks only, from the live source. Leaving it takes the supervisor passphrase."
    form = Form(parent, "Start checkpoint mode?", text)
    is_saved = feed.source is feed.synthetic or feed.name == station.settings.source
    changes = {"checkpoint_mode": True} | ({} if is_saved else {"source": feed.name})
    start = partial(station.registry.settings.update, **changes)

    def started(_: object) -> None:
        station.look_for_changes()

    def set_passphrase_first() -> None:
        form.accept()
        station.supervision.set_passphrase(partial(station.supervision.run, start, started, station.report))

    if station.has_supervisor:
        form.ask("Start", partial(form.perform, station.supervision.run, start, started))
    else:
        form.ask("Set a passphrase and start…", set_passphrase_first)


def leave_checkpoint(station: Station) -> None:
    station.change(
        partial(station.registry.settings.update, checkpoint_mode=False), "Checkpoint mode is off."
    )
