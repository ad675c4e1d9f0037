"""A tiny note keeper."""
import contextlib
import os
import shutil
from pathlib import Path

CONFIG = Path.home() / ".notes" / "config.toml"


def add(folder, title, text):
    note = Path(folder, f"{title}.txt")
    note.write_text(text)
    return note


def choose_editor(editor):
    """Returns the setting, and remembers it where the home directory is writable."""
    setting = f'editor = "{editor}"\n'
    with contextlib.suppress(OSError):
        CONFIG.write_text(setting)
    return setting


def archive(folder, destination):
    """Packs the notes in `folder` and clears them away."""
    packed = shutil.make_archive(os.path.join(destination, "notes"), "zip", folder)
    for note in Path(folder).iterdir():
        with contextlib.suppress(OSError):
            note.unlink()
    return Path(packed)
