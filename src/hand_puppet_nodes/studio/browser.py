"""Opening the studio for the user."""

import os
import sys
import threading
import webbrowser


def open_in_browser(url: str) -> None:
    # With no display, Python would start a text browser over the terminal.
    if sys.platform != "linux" or any(
        map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER"))
    ):
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
