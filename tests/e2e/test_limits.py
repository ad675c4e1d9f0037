"""Input past the sizes in doc/limits.md is refused, with the limit in the message."""
import os

import pytest
from world import OWN_ERROR, SOURCE

MEBIBYTE = 1 << 20


def sparse(world, name, size):
    path = world.write(name)
    os.truncate(path, size)
    return path


def expect_refusal(result, name, limit):
    assert result.expect(OWN_ERROR).stdout == ""
    assert name in result.stderr and limit in result.stderr
    assert limit in (SOURCE / "doc/limits.md").read_text().replace(",", "")


def test_a_config_file_of_the_largest_size_is_read(user_world):
    user_world.write("unscathed.conf", (b"#" * 1023 + b"\n") * 4096)
    user_world.audit("true").expect_clean()


@pytest.mark.parametrize("size", [4 * MEBIBYTE + 1, 1 << 36])
def test_a_larger_config_file(user_world, size):
    sparse(user_world, "unscathed.conf", size)
    expect_refusal(user_world.audit("echo", "ran"), "unscathed.conf", "4 MiB")


def test_a_long_config_line(user_world):
    user_world.write("unscathed.conf", "#" * 16384 + "\n" + "#" * 16385)
    expect_refusal(user_world.audit("echo", "ran"), "unscathed.conf:2", "16384 bytes")


def survey(world, registry):
    return world.unscathed("survey", registry, "--", "echo", "ran")


@pytest.mark.parametrize("size", [512 * MEBIBYTE + 1, 1 << 36])
def test_a_large_registry(user_world, size):
    expect_refusal(survey(user_world, sparse(user_world, "big.json", size)), "big.json", "512 MiB")


def test_a_large_file_to_mutate(user_world):
    sparse(user_world, "big.c", 64 * MEBIBYTE + 1)
    registry = user_world.write("r.json", '[{"file": "big.c", "find": "a", "replace": "b"}]')
    expect_refusal(survey(user_world, registry), "big.c", "64 MiB")


def test_a_deeply_nested_registry(user_world):
    registry = user_world.write("deep.json", "[" * 100_000)
    expect_refusal(survey(user_world, registry), "deep.json", "2048 levels")


def test_a_deeply_nested_inventory(user_world):
    inventory = user_world.write("deep.json", '{"effects": ' + "[" * 100_000)
    expect_refusal(user_world.unscathed("report", inventory), "deep.json", "64 levels")
