import sys

import pytest

from gui import requirements

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Qt brings all that it needs elsewhere")


@pytest.fixture(autouse=True)
def _no_desktop(monkeypatch):
    for name in ("QT_QPA_PLATFORM", "DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)


def test_no_display_is_named():
    assert "needs a display" in requirements.window_problem()
    assert requirements.painting_problem() is None


def test_a_missing_library_is_named_with_its_install_command(monkeypatch):
    monkeypatch.setenv("DISPLAY", "not a display")
    monkeypatch.setattr(requirements, "X11_LIBRARIES", {"libabsent.so.0": "libabsent0"})

    assert requirements.window_problem().endswith("sudo apt install libabsent0")


def test_the_offscreen_platform_needs_no_display(monkeypatch):
    monkeypatch.setenv("QT_QPA_PLATFORM", "offscreen")

    assert requirements.window_problem() is None
