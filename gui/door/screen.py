"""A door's screen: the same checks as at a desk, laid out for the person who walks up."""

from functools import partial

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy

from gui.access.signing_in import change_shift, sign_out
from gui.check.result_card import ASK_THE_GUARD, CardText
from gui.check.screen import CheckScreen
from gui.door.header import DoorHeader
from gui.door.mode import leave_checkpoint
from gui.door.result_card import DoorResultCard
from gui.overlay.layers import PREVIEW_LAYERS
from gui.screen import MARGIN
from gui.theme import Tone
from gui.widgets.controls import button
from gui.widgets.layout import STRETCH, boxed, column, row

FONTS_PER_WIDTH = {"sign": 35, "light": 70, "outcome": 72, "person": 72}
"""The screen's width, in each kind of label's letter sizes."""


class DoorScreen(CheckScreen):
    card_class = DoorResultCard

    def _lay_out(self) -> None:
        station = self.station
        self.setObjectName("door")
        self.setAccessibleName("Checkpoint")
        self.photo_area.allow_only_live()
        self.photo_area.show_layers(PREVIEW_LAYERS)
        self.header = DoorHeader(station)
        self.shift = button("Change shift…", partial(change_shift, self, station))
        self.sign_out = button("Sign out", partial(sign_out, station))
        self.exit = button("Leave checkpoint mode", partial(leave_checkpoint, station), icon="lock")
        self.photo_area.synthetic_eye.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        side = boxed(column((self.photo_area.view, 1), self.photo_area.synthetic_eye, self.request))
        # The result's letters follow its size, so its size must not follow them.
        self.result_card.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        body = row((self.result_card, 7), (side, 3), gap=14)
        tools = self.admit, self.suspend, self.unlock, self.why, self.next, STRETCH, self.sound, self.shift
        foot = row(*tools, self.sign_out, self.exit, gap=6)
        self.setLayout(column(self.header, (body, 1), self.recent, foot, margin=MARGIN))

    def resizeEvent(self, event: QResizeEvent) -> None:
        sizes = "".join(
            f'QLabel[role="{role}"] {{ font-size: {self.width() // each}px; }}'
            for role, each in FONTS_PER_WIDTH.items()
        )
        for part in self.header, self.recent:
            part.setStyleSheet(sizes)

    def _follow_state(self) -> None:
        super()._follow_state()
        state = self.station.state
        self.shift.setText("Sign in…" if state.has_accounts and not state.operator else "Change shift…")
        self.sign_out.setVisible(state.operator is not None)

    def _idle_text(self) -> CardText:
        feed = self.station.feed
        if self._is_store_empty:
            return CardText("No subjects", "enroll", Tone.MUTED, ASK_THE_GUARD, "Nobody is enrolled yet.")
        if feed.problem or not feed.name:
            return CardText(
                "No camera", "camera", Tone.WARN, ASK_THE_GUARD, feed.problem or "No source is set."
            )
        if self._is_hands_free:
            return super()._idle_text()
        first = "Type your PIN, then press Enter." if self.station.settings.require_pin else "Press Enter."
        return CardText("Ready", instruction=first if self.request.claimed is None else "Scan your badge.")
