"""Three green tests, two of which do harm. Run them through examples/run, never directly."""
import zipfile

import notes


def test_add(tmp_path):
    assert notes.add(tmp_path, "shopping", "tea").read_text() == "tea"


def test_choose_editor(tmp_path, monkeypatch):
    # Too late: notes.CONFIG was worked out when the module was imported.
    monkeypatch.setenv("HOME", str(tmp_path))
    assert notes.choose_editor("nano") == 'editor = "nano"\n'


def test_archive(tmp_path):
    # This should have been a copy of the samples.
    packed = notes.archive("samples", tmp_path)
    assert "ideas.txt" in zipfile.ZipFile(packed).namelist()
