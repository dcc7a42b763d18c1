"""A program in a pseudo-terminal, and the screen that it draws."""
import fcntl
import os
import pty
import re
import select
import struct
import termios

import pyte

from harness import wait_for

LEFT, RIGHT, UP = "\x1b[D", "\x1b[C", "\x1b[A"


class Terminal:
    def __init__(self, case, command, environment=None):
        self.master, self.slave = pty.openpty()
        case.addCleanup(os.close, self.master)
        case.addCleanup(os.close, self.slave)
        self.modes = termios.tcgetattr(self.slave)
        self.screen = pyte.Screen(100, 30)
        self.stream = pyte.ByteStream(self.screen)
        self.output = b""
        self.resize(100, 30)
        variables = {**os.environ, "TERM": "xterm-256color", "LC_ALL": "C.UTF-8", "NO_COLOR": "",
                     "COLORTERM": "truecolor", **(environment or {})}
        self.process = case.start(
            command, stdin=self.slave, stdout=self.slave, stderr=self.slave, env=variables,
            start_new_session=True, preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0))

    def resize(self, columns, rows):
        self.screen.resize(rows, columns)
        fcntl.ioctl(self.master, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))

    def text(self):
        for _ in range(20):
            if not select.select([self.master], [], [], 0)[0]:
                break
            data = os.read(self.master, 65536)
            self.output += data
            # pyte would print the tails of the kitty keyboard protocol's sequences.
            self.stream.feed(re.sub(rb"\x1b\[[<>=]\d*u", b"", data))
        return "\n".join(self.screen.display)

    def until(self, condition):
        return wait_for(lambda: self.text() and condition(), self.text)

    def see(self, words):
        """Returns the column and row at which they start."""
        row = self.until(lambda: [y for y, line in enumerate(self.screen.display) if words in line])
        return self.screen.display[row[0]].index(words), row[0]

    def type(self, keys):
        os.write(self.master, keys.encode())

    def mouse(self, button, column, row, final="M"):
        self.type(f"\x1b[<{button};{column + 1};{row + 1}{final}")

    def is_restored(self):
        self.text()
        return (termios.tcgetattr(self.slave) == self.modes
                and self.output.rfind(b"\x1b[?1049l") > self.output.rfind(b"\x1b[?1049h") >= 0)

    def wait(self):
        self.until(lambda: self.process.poll() is not None)
        return self.process.returncode
