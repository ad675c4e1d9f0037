"""An interactive shell on a new pseudo-terminal."""
import os
import select

from world import PATIENCE, sh


class Terminal:
    def __init__(self, world, shell):
        self.master, self.slave = os.openpty()
        world.give(os.ttyname(self.slave))
        # A session leader gains the first terminal that it opens.
        world.start(*sh(f"exec {shell} <>{os.ttyname(self.slave)} >&0 2>&0"))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        os.close(self.master)
        os.close(self.slave)

    def type(self, keys, until):
        os.write(self.master, keys.encode())
        seen = ""
        while until not in seen:
            assert select.select([self.master], [], [], PATIENCE)[0], f"no {until} in {seen!r}"
            seen += os.read(self.master, 4096).decode()
        return seen
