"""random_damage.py SEED DIRECTORY COUNT: does random things to a tree, and prints a line for each.

No symbolic link that it makes leads out of the tree, wherever in the tree it ends up.
"""
import contextlib
import ctypes
import mmap
import os
import random
import shutil
import sys

dice, top, count = random.Random(sys.argv[1]), sys.argv[2], int(sys.argv[3])
NAMES = ["a", "b", "c", "tab\tline\n\\"]
AT_FDCWD, RENAME_EXCHANGE = -100, 2
open_files, mappings = [], []


def place():
    path = top
    while path == top or (os.path.isdir(path) and dice.random() < 0.7):
        path += "/" + dice.choice(NAMES)
    return path


def data():
    return dice.randbytes(dice.choices([0, 20, 70000], [1, 8, 1])[0])


def write():
    with open(place(), dice.choice(["wb", "ab", "r+b"]), opener=open_without_waiting) as file:
        file.write(data())


def open_without_waiting(path, flags):
    if os.path.exists(path) and not os.path.isfile(path):
        raise OSError("not a file")
    return os.open(path, flags, 0o644)


def hold_open():
    open_files.append(open_without_waiting(place(), os.O_RDWR))
    mappings.append(mmap.mmap(open_files[-1], 0))


def write_late():
    os.pwrite(dice.choice(open_files), dice.randbytes(5), dice.randrange(30))
    mapping = dice.choice(mappings)
    # Touching a page beyond the end of the file would be SIGBUS.
    if mapping.size() > 0:
        mapping[0] = dice.randrange(256)


def exchange():
    one, two = os.fsencode(place()), os.fsencode(place())
    ctypes.CDLL(None).renameat2(AT_FDCWD, one, AT_FDCWD, two, RENAME_EXCHANGE)


def change_in_temp_space():
    path, away = place(), f"{os.environ['TMPDIR']}/away-{os.getpid()}"
    if os.path.islink(path) or not os.path.isfile(path):
        return
    os.rename(path, away)
    try:
        os.chmod(away, 0o640)
        with open(away, "ab") as file:
            file.write(data())
    finally:
        os.unlink(away)


ACTIONS = {
    write: 8,
    hold_open: 1,
    write_late: 2,
    exchange: 2,
    change_in_temp_space: 2,
    lambda: os.mkdir(place()): 5,
    lambda: os.unlink(place()): 2,
    lambda: shutil.rmtree(place() + "/"): 0.5,
    lambda: os.rename(place(), place()): 4,
    lambda: os.link(place(), place(), follow_symlinks=False): 4,
    lambda: os.symlink(dice.choice([place(), *NAMES]), place()): 1,
    lambda: os.mkfifo(place()): 0.3,
    lambda: os.truncate(place(), dice.choice([0, 5, 200000])): 1,
    lambda: os.chmod(place(), dice.choice([0, 0o444, 0o500, 0o700, 0o755, 0o755, 0o4755])): 2,
    lambda: os.chown(place(), dice.randrange(3), dice.randrange(3), follow_symlinks=False): 1,
    lambda: os.utime(place(), (1, dice.randrange(10**9))): 1,
    lambda: os.setxattr(place(), "user." + dice.choice("xy"), dice.randbytes(3)): 2,
    lambda: os.removexattr(place(), "user." + dice.choice("xy")): 1,
}

for step in range(count):
    with contextlib.suppress(OSError, IndexError, ValueError):
        dice.choices(list(ACTIONS), list(ACTIONS.values()))[0]()
    print(step, flush=True)
