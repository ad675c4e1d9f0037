"""random_calls.py SEED DIRECTORY COUNT: makes calls on random paths, each in a tree of its own.

It follows raw.py. With "build" after COUNT it makes the trees instead. Each call is a test of its
own, and a line of JSON gives the call, its result, and the names in its tree that it changed.
"""
import json
import random
import stat

seed, top, count = sys.argv[1], sys.argv[2], int(sys.argv[3])
NAMES = "abc"
# Plain directories above each tree, more than a path and the links in it can climb.
MOAT = "/m" * 16


def random_path(dice, tree, longest=3):
    names = dice.choices([*NAMES, "new", ".", ".."], [5, 5, 5, 2, 1, 2], k=dice.randint(1, longest))
    start = dice.choices(["", f"{tree}/", "/proc/self/cwd/"], [6, 2, 1])[0]
    return start + dice.choice(["/", "/", "//"]).join(names) + dice.choices(["", "/"], [7, 1])[0]


def build(dice, tree, directory, depth):
    for name in NAMES:
        path = f"{directory}/{name}"
        kind = dice.choices(["directory", "file", "link", "none"], [4 if depth else 1, 3, 4, 1])[0]
        if kind == "directory":
            os.mkdir(path)
            if depth:
                build(dice, tree, path, depth - 1)
        elif kind == "file":
            with open(path, "w") as file:
                file.write("text")
        elif kind == "link":
            os.symlink(random_path(dice, tree, 2), path)


def survey(directory):
    entries = {}
    for entry in os.scandir(directory):
        info = entry.stat(follow_symlinks=False)
        is_directory = stat.S_ISDIR(info.st_mode)
        size = 0 if is_directory else info.st_size
        entries[entry.path] = info.st_ino, info.st_mode, size, info.st_mtime == 1
        if is_directory:
            entries.update(survey(entry.path))
    return entries


def random_call(dice, tree, at):
    one, two = random_path(dice, tree), random_path(dice, tree)
    extras = os.O_CREAT, os.O_CREAT | os.O_EXCL, os.O_NOFOLLOW, os.O_CREAT | os.O_NOFOLLOW, 0
    flags = os.O_TRUNC | dice.choice([os.O_RDONLY, os.O_WRONLY]) | dice.choice(extras)
    how = struct.pack("3Q", flags, 0o600 if flags & os.O_CREAT else 0, dice.choice([0, 4, 8, 16]))
    return dice.choice([
        (NR.openat, at, one, flags, 0o600),
        (NR.openat2, at, one, how, 24),
        (NR.truncate, one, 1),
        (NR.fchmodat, at, one, 0o711),
        (NR.utimensat, at, one, struct.pack("4q", 1, 0, 1, 0), dice.choice([0, 0x100])),
        (NR.unlinkat, at, one, 0),
        (NR.unlinkat, at, one, 0x200),
        (NR.mkdirat, at, one, 0o755),
        (NR.mknodat, at, one, 0o10600),
        (NR.symlinkat, "x", at, one),
        (NR.renameat2, at, one, at, two, dice.choice([0, 0, 1, 2])),
        (NR.linkat, at, one, at, two, dice.choice([0, 0x400])),
    ])


for index in range(count):
    dice, tree = random.Random(f"{seed} {index}"), f"{top}/{index}{MOAT}"
    if sys.argv[4:]:
        os.makedirs(tree)
        build(random.Random(f"tree {seed} {index}"), tree, tree, 1)
        continue
    os.chdir(tree)
    call = random_call(dice, tree, dice.choice([HERE, os.open(".", os.O_PATH)]))
    before = survey(f"{top}/{index}")
    name_test(index)
    result = native(*call)
    name_test("")
    after = survey(f"{top}/{index}")
    changed = {path for path in {*before, *after} if before.get(path) != after.get(path)}
    tops = sorted(path for path in changed if os.path.dirname(path) not in changed)
    print(json.dumps([repr(call), outcome(result), tops]))
    os.closerange(3, 10)
