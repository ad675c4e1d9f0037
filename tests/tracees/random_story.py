"""Usage: random_story.py SEED COUNT. Makes random file calls below the working directory.

It prints each call and what came of it. No path has "..", or starts at "/".
"""
import ctypes
import errno
import os
import random
import stat
import sys

NAMES = "abcd"
EXCHANGE, NOREPLACE = 2, 1
libc = ctypes.CDLL(None, use_errno=True)
chance = random.Random(int(sys.argv[1]))
top = os.open(".", os.O_RDONLY)
top_name = os.getcwd()


def any_path():
    return "/".join(chance.choices(NAMES, k=chance.choice([1, 1, 2, 2, 2, 3])))


def writer(flags):
    def write(path, _):
        fd = os.open(path, os.O_WRONLY | os.O_NONBLOCK | flags, 0o644)
        os.write(fd, b"%d\n" % chance.randrange(1000))
        os.close(fd)

    return write


def renamer(flags):
    def rename(source, target):
        if libc.renameat2(-100, source.encode(), -100, target.encode(), flags) < 0:
            raise OSError(ctypes.get_errno(), "renameat2")

    return rename


def read(path, _):
    with open(os.open(path, os.O_PATH), "rb", buffering=0) as place:
        if stat.S_ISREG(os.fstat(place.fileno()).st_mode):
            with open(path, "rb") as file:
                return file.read()
    return None


def look(path, _):
    info = os.lstat(path)
    file_only = (info.st_size, info.st_nlink) if stat.S_ISREG(info.st_mode) else ()
    return stat.filemode(info.st_mode), info.st_uid, *file_only


CALLS = {
    "overwrite": writer(os.O_CREAT | os.O_TRUNC),
    "append": writer(os.O_APPEND),
    "create": writer(os.O_CREAT | os.O_EXCL),
    "truncate": lambda path, _: os.truncate(path, chance.randrange(8)),
    "unlink": lambda path, _: os.unlink(path),
    "mkdir": lambda path, _: os.mkdir(path),
    "rmdir": lambda path, _: os.rmdir(path),
    "mkfifo": lambda path, _: os.mkfifo(path),
    "rename": os.rename,
    "exchange": renamer(EXCHANGE),
    "rename to a new name": renamer(NOREPLACE),
    "link": lambda source, target: os.link(source, target, follow_symlinks=False),
    "symlink": os.symlink,
    "chmod": lambda path, _: os.chmod(path, chance.choice([0o700, 0o755, 0o750, 0o555])),
    "utime": lambda path, _: os.utime(path, (1, chance.randrange(1, 1000))),
    "setxattr": lambda path, _: os.setxattr(path, "user.note", b"%d" % chance.randrange(9)),
    "listxattr": lambda path, _: sorted(os.listxattr(path)),
    "list": lambda path, _: sorted(os.listdir(path)),
    "read": read,
    "look": look,
    "go down": lambda path, _: os.chdir(path),
    "go back": lambda *_: os.fchdir(top),
    "where": lambda *_: os.path.relpath(os.getcwd(), top_name),
}

for _ in range(int(sys.argv[2])):
    name, paths = chance.choice(list(CALLS)), (any_path(), any_path())
    try:
        outcome = CALLS[name](*paths)
    except OSError as error:
        outcome = errno.errorcode[error.errno]
    print(name, *paths, "=>", outcome)
