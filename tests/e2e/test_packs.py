"""A run that saves many small files puts most of them in packs."""
import os

import pytest
from watching import gc, restore, undo, watch
from world import OWN_ERROR, sh

UNPACKED, MANY = 256, 300
HEADER = 36


def text_of(number):
    return f"content {number:04}\n"


@pytest.fixture
def crowded(user_world):
    for number in range(MANY):
        user_world.write(f"~/many/{number:04}", text_of(number))
    return user_world


def packs(world):
    return sorted((world.store / "objects").glob("pack-*"))


def packed_count(world):
    return sum(pack.stat().st_size for pack in packs(world)) / (HEADER + len(text_of(0)))


def remove_all(world):
    return watch(world, *sh("rm ~/many/*")).expect(0).inventory["id"]


def test_packed_files_are_shown_and_restored(crowded):
    crowded.write("~/many/empty", "")
    undo(crowded, *sh("rm ~/many/*"))
    assert len(list((crowded.store / "objects").iterdir())) == UNPACKED + 1
    last = crowded.path(f"~/many/{MANY - 1:04}")
    story = crowded.unscathed("replay", "--at", "0", last).expect(0)
    assert story.stdout == text_of(MANY - 1)


def test_packed_content_is_stored_once(crowded):
    crowded.write("~/many/twin", text_of(MANY - 1))
    remove_all(crowded)
    assert packed_count(crowded) == MANY - UNPACKED


@pytest.mark.parametrize("keep", [-1, -len(text_of(0)) - 3, None])
def test_damaged_pack_gives_back_all_but_the_damage(crowded, keep):
    remove_all(crowded)
    (pack,) = packs(crowded)
    whole = pack.read_bytes()
    pack.write_bytes(whole[:keep] if keep else whole[:-1] + b"?")
    assert f"many/{MANY - 1:04}" in restore(crowded, "--all").expect(OWN_ERROR).stderr
    assert sorted(os.listdir(crowded.path("~/many"))) == [f"{n:04}" for n in range(MANY - 1)]


def test_damaged_copy_is_not_relied_on(crowded):
    remove_all(crowded)
    (pack,) = packs(crowded)
    pack.write_bytes(pack.read_bytes()[:-1] + b"?")
    for number in range(MANY):
        crowded.write(f"~/many/{number:04}", f"other {number}" if number < MANY - 1 else text_of(number))
    undo(crowded, *sh("rm ~/many/*"))


def test_gc_keeps_of_a_pack_what_another_run_needs(crowded):
    first = remove_all(crowded)
    (crowded.store / "runs" / first).rename(crowded.store / "runs/20010101-000000-000000")
    for number in range(UNPACKED):
        crowded.write(f"~/many/{number:04}", f"other {number}")
    shared = crowded.write("~/many/shared", text_of(MANY - 1))
    remove_all(crowded)
    assert packed_count(crowded) == MANY - UNPACKED
    assert f"removed 1 run, {MANY - 1} saved files" in gc(crowded, "--older-than", "1d").expect(0).stdout
    assert packed_count(crowded) == 1
    restore(crowded, "--all").expect(0)
    assert shared.read_text() == text_of(MANY - 1)
    gc(crowded, "--older-than", "0").expect(0)
    assert list((crowded.store / "objects").iterdir()) == []


@pytest.mark.parametrize("offset, bit", [(0, 1), (32, 1), (33, 0x80), (35, 1)],
                         ids=["digest", "size", "size past the end", "huge size"])
def test_gc_leaves_a_pack_with_a_damaged_header_alone(crowded, offset, bit):
    remove_all(crowded)
    (pack,) = packs(crowded)
    damaged = bytearray(pack.read_bytes())
    damaged[offset] ^= bit
    pack.write_bytes(damaged)
    gc(crowded).expect(0)
    assert [path.read_bytes() for path in packs(crowded)] == [damaged]
