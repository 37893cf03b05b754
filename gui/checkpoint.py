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
    text = "Full screen, checks only, from the live source. "
    text += "Leaving it, admitting by hand and Why? need the supervisor."
    form = Form(parent, "Start checkpoint mode?", text)
    source = station.settings.source if feed.source is feed.synthetic else feed.name
    save_source = partial(station.registry.settings.update, source=source)
    start = partial(save_source, checkpoint_mode=True)
    run = station.supervision.run

    def started(_: object) -> None:
        station.look_for_changes()

    def set_passphrase(_: object) -> None:
        station.supervision.set_passphrase(partial(run, start, started, station.report))

    if station.has_supervisor:
        form.ask("Start", partial(form.perform, run, start, started))
    else:
        form.ask("Set a passphrase and start…", partial(form.perform, run, save_source, set_passphrase))


def leave_checkpoint(station: Station) -> None:
    station.change(
        partial(station.registry.settings.update, checkpoint_mode=False), "Checkpoint mode is off."
    )
