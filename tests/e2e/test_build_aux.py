"""The scripts that guard the source."""
import pytest
from world import SOURCE


@pytest.mark.parametrize(
    "file, header, complaint",
    [
        ("run/a.c", '"base/text.h"', None),
        ("run/a.c", '"run/a.h"', None),
        ("base/a.c", "<sys/stat.h>", None),
        ("base/a.h", '"run/run.h"', "above it"),
        ("policy/a.c", "<trace/loop.h>", "above it"),
        ("base/a.c", '"base/../run/run.h"', "FOLDER/NAME.h"),
        ("novel/a.c", '"base/text.h"', "not among the layers"),
    ],
)
def test_includes_point_down(own_world, file, header, complaint):
    own_world.write(f"src/{file}", f"#include {header}\n")
    result = own_world.bare(SOURCE / "build-aux/check-includes", "src")
    if complaint:
        assert f"src/{file}:1: " in result.expect(1).stderr and complaint in result.stderr
    else:
        assert result.expect(0).stderr == ""


def test_modules_may_not_include_each_other(own_world):
    own_world.write("src/run/a.c", '#include "run/b.h"\n')
    own_world.write("src/run/b.c", '#include "run/a.h"\n')
    result = own_world.bare(SOURCE / "build-aux/check-includes", "src").expect(1)
    assert "circle" in result.stderr and "run/a" in result.stderr
