"""An installed unscathed, with its manual pages, schemas and completions.

`make installcheck` runs these, and so does: python3 -m pytest --prefix=/usr tests/e2e/installed.py
"""
import gzip
import json
import re
import shlex
import shutil

import jsonschema
import pytest
from terminal import Terminal
from world import ESCAPED, SETTINGS, sh

PAGES = "man1/unscathed.1", "man5/unscathed.conf.5", "man5/unscathed-inventory.5"


@pytest.fixture(scope="module")
def prefix(pytestconfig):
    return pytestconfig.getoption("prefix").resolve()


@pytest.fixture(scope="module")
def programs(prefix):
    return prefix / "bin"


def output_of(world, program, *arguments, **how):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")
    return world.bare(program, *arguments, **how).expect(0).stdout


def page_source(prefix, page):
    (file,) = (prefix / "share/man").glob(page + "*")
    return gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes()


def page_text(world, prefix, page):
    shown = output_of(world, "mandoc", "-Tascii", "-Owidth=999", feed=page_source(prefix, page))
    return re.sub(".\b", "", shown)


def commands(world):
    return re.findall(r"^  (\w+)  +\w", world.unscathed("--help").stdout, re.M)


def options_of(world, command):
    return set(re.findall(r"^  (?:-\w,|   ) (--[\w-]+)", world.unscathed(command, "-h").stdout, re.M))


def test_it_guards_and_its_schema_fits(own_world, prefix):
    result = own_world.audit(*sh("echo x > ~/.app/settings")).expect(ESCAPED)
    assert own_world.settings.read_text() == SETTINGS
    schemas = prefix / "share/unscathed/schemas"
    assert {file.name.partition(".")[0] for file in schemas.iterdir()} == {
        "baseline", "inventory", "replay", "survey"
    }
    jsonschema.validate(result.inventory, json.loads((schemas / "inventory.schema.json").read_text()))


def test_it_is_hardened(own_world, programs):
    facts = output_of(own_world, "readelf", "-W", "-l", "-d", "--dyn-syms", programs / "unscathed")
    assert re.search(r"Flags:.* NOW.* PIE", facts)
    assert re.search(r"GNU_STACK .* RW  ", facts)
    assert "GNU_RELRO" in facts and "__stack_chk_fail" in facts


@pytest.mark.parametrize("page", PAGES)
def test_a_page_is_clean(own_world, prefix, page):
    source = page_source(prefix, page)
    assert not re.search(rb"@[A-Z]+@", source)
    if not shutil.which("mandoc"):
        pytest.skip("mandoc is not installed")
    complaints = own_world.bare("mandoc", "-Tlint", feed=source).stdout.splitlines()
    # Which other pages this machine has says nothing about ours.
    assert [line for line in complaints if not re.search("manual not found|mandoc.db", line)] == []


def test_the_pages_leave_nothing_out(own_world, prefix):
    main, config, inventory = (page_text(own_world, prefix, page) for page in PAGES)
    assert len(commands(own_world)) >= 15
    for command in commands(own_world):
        assert f"\n   {command}\n" in main
        for option in options_of(own_world, command):
            assert re.search(rf"^ +(-\w, )?{option}\b", main, re.M)
    assert "\n     allow PATTERN\n" in config and "\n     root" not in config
    result = own_world.audit(*sh("echo x > ~/.app/settings")).inventory
    for key in *result, *result["commands"][0], *result["effects"][0]:
        assert re.search(rf"^     {key}\b", inventory, re.M)


def bash_offers(world, prefix, line):
    words = re.findall(r"[=:]|[^ =:]+", line) + [""] * line.endswith(" ")
    script = f"""
        . {prefix}/share/bash-completion/completions/unscathed.bash
        COMP_WORDS=({shlex.join(words)}) COMP_CWORD={len(words) - 1}
        _unscathed; printf '%s\\n' "${{COMPREPLY[@]}}"
    """
    return set(output_of(world, "bash", "-c", script).split())


def fish_offers(world, prefix, line):
    script = f"source {prefix}/share/fish/vendor_completions.d/unscathed.fish; complete -C $argv[1]"
    offers = output_of(world, "fish", "--no-config", "-c", script, line).splitlines()
    return {offer.partition("\t")[0].rpartition("=")[2].rstrip("/") for offer in offers}


# What is typed, and the one word that it can become.
COMPLETIONS = {
    "unscathed doc": "doctor",
    "unscathed audit --strict": "--strict-temp",
    "unscathed arm --shadow red": "redirect",
    "unscathed arm --shadow=red": "redirect",
    "unscathed report --format sar": "sarif",
    "unscathed audit --preset car": "cargo",
    "unscathed audit --root da": "data",
    "unscathed replay data/ta": "data/table.csv",
    "unscathed hook vi": "vitest",
    "unscathed audit --timeout 5 -- sha512s": "sha512sum",
    "unscathed audit --allow tcp:localhost:80 -q sha512s": "sha512sum",
    "unscathed audit -- cat data/ta": "data/table.csv",
    "unscathed survey m.json -- sha512s": "sha512sum",
}


@pytest.mark.parametrize("offers", [bash_offers, fish_offers], ids=["bash", "fish"])
def test_completion(own_world, prefix, offers):
    assert {line: offers(own_world, prefix, line) for line in COMPLETIONS} == {
        line: {word} for line, word in COMPLETIONS.items()
    }
    for command in commands(own_world):
        assert offers(own_world, prefix, f"unscathed {command} --") == options_of(own_world, command)
    assert "--strict-temp" not in offers(own_world, prefix, "unscathed audit -- true --str")


@pytest.mark.parametrize("shell", ["bash", "zsh"])
def test_completion_at_a_terminal(own_world, prefix, shell):
    output_of(own_world, shell, "--version")
    (functions,) = (prefix / "share/zsh").iterdir()
    start, set_up = {
        "bash": ("bash --norc -i", f"XDG_DATA_DIRS={prefix}/share; . /usr/share/bash-completion/bash_completion"),
        "zsh": ("zsh -fi", f"bindkey -e; fpath+=({functions}); autoload compinit; compinit -uD"),
    }[shell]
    with Terminal(own_world, start) as terminal:
        terminal.type(f"{set_up}; echo ready $((6 * 7))\n", until="ready 42")
        for line, word in COMPLETIONS.items():
            # After the tab, Ctrl-A and Ctrl-E turn the line into one that prints itself.
            shown = terminal.type(f"{line}\t\x01echo $((6 * 7)) \x05 $((6 * 9))\n", until=" 54\r\n")
            assert re.search(rf"42 unscathed.*[ =]{word}/? 54", shown), line
