"""A network between a station and the tests' server, which can fail."""

import socket
import threading
from contextlib import suppress


class Relay:
    """Its `state` is up, down (connections are closed) or silent (nothing gets through)."""

    def __init__(self, server_port):
        self.state = "up"
        self.cuts_commit = None
        """Cuts the next write off `before` its commit reaches the server, or `after`."""
        self._server_port = server_port
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self):
        self.state = "down"
        _hang_up(self._listener)

    def _accept(self):
        with suppress(OSError):
            while True:
                station = self._listener.accept()[0]
                server = socket.create_connection(("127.0.0.1", self._server_port))
                for end in (station, server):
                    end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                link = {"wrote": False, "doomed": False}
                for ends in ((station, server, True), (server, station, False)):
                    threading.Thread(target=self._carry, args=(*ends, link), daemon=True).start()

    def _carry(self, source, target, from_station, link):
        with suppress(OSError):
            while (data := source.recv(1 << 16)) and self.state != "down" and not link["doomed"]:
                if from_station and b"BEGIN" in data:
                    link["wrote"] = b"advisory" in data
                if from_station and link["wrote"] and b"COMMIT\0" in data and self.cuts_commit:
                    when, self.cuts_commit, link["doomed"] = self.cuts_commit, None, True
                    if when == "before":
                        break
                if self.state == "up":
                    target.sendall(data)
        _hang_up(source)
        _hang_up(target)


def _hang_up(end):
    with suppress(OSError):
        end.shutdown(socket.SHUT_RDWR)
    end.close()
