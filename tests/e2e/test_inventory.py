"""What the inventory records. World checks each one against the schema."""
import base64
import datetime
import json
import os

import jsonschema
import pytest
from world import ESCAPED, parse_inventory, python, sh


def argvs(result):
    return [command["argv"] for command in result.inventory["commands"]]


def test_head(world):
    before = datetime.datetime.now(datetime.timezone.utc).replace(microsecond=0)
    world.env["TZ"] = "FAR+11"
    inventory = world.audit("true", "an argument").expect_clean().inventory
    assert {key: inventory[key] for key in ("format", "version", "mode", "argv")} == {
        "format": "unscathed-inventory",
        "version": 1,
        "mode": "audit",
        "argv": ["true", "an argument"],
    }
    assert (inventory["root"], inventory["home"]) == (str(world.root), str(world.home))
    assert datetime.datetime.fromisoformat(inventory["started"].replace("Z", "+00:00")) >= before
    for key in "effects", "changes", "sentinels", "leftovers", "gaps":
        assert inventory[key] == []


@pytest.mark.parametrize("change", [{"verdict": "fine"}, {"effects": [{}]}, {"exit": {}}], ids=str)
def test_schema_refuses_a_wrong_document(user_world, change):
    inventory = user_world.audit("true").inventory
    with pytest.raises(jsonschema.ValidationError):
        parse_inventory(json.dumps({**inventory, **change}))


def test_commands_form_a_tree(world):
    result = world.audit(*sh("echo $$; (cd data; env false ''); sh -c 'kill -9 $$'; exit 4"))
    commands = result.expect(4).inventory["commands"]
    shell, env, false, killed = commands
    assert argvs(result)[1:3] == [["env", "false", ""], ["false", ""]]
    assert [c["parent"] for c in commands] == [None, shell["id"], env["id"], shell["id"]]
    assert (shell["pid"], false["pid"]) == (int(result.stdout), env["pid"])
    assert (shell["cwd"], false["cwd"]) == (str(world.root), str(world.root / "data"))
    assert shell["exe"] == os.path.realpath("/bin/sh")
    assert [c["exit"] for c in (shell, false, killed)] == [{"code": 4}, {"code": 1}, {"signal": 9}]
    assert {c["outcome"] for c in commands} == {"ran"}


def test_script_has_the_arguments_of_its_caller(user_world):
    user_world.write("script", "#!/bin/sh -e\n", mode=0o755)
    assert argvs(user_world.audit("./script", "x").expect_clean()) == [["./script", "x"]]


def test_search_of_path_is_one_command(user_world):
    user_world.env["PATH"] = f"{user_world.home}:{user_world.root}:{user_world.env['PATH']}"
    result = user_world.audit(*sh("env true; env not-installed; true")).expect_clean()
    commands = [(c["argv"][0], c["outcome"]) for c in result.inventory["commands"]]
    assert [c for c in commands if c[0] not in ("sh", "env")] == [
        ("true", "ran"),
        ("not-installed", "failed"),
    ]


def test_long_command_line_is_whole(user_world):
    arguments = ["true", "x" * 100_000, *map(str, range(3000))]
    assert argvs(user_world.audit(*arguments).expect_clean()) == [arguments]


@pytest.mark.parametrize(
    "argument, expected",
    [("~/f", True), ("$HOME/f", True), ("{home}/f", True), ("{home}ly", False), ("a~", False)],
)
def test_mentions_home(user_world, argument, expected):
    result = user_world.audit("true", argument.format(home=user_world.home))
    assert result.inventory["commands"][0]["mentions_home"] is expected


def test_escape_in_full(world):
    result = world.audit(*sh("cd ~/empty; call unlinkat int:-100 ../diary; true")).expect(ESCAPED)
    expected = {
        "op": "delete",
        "target": str(world.home / "diary"),
        "syscall": "unlinkat",
        "as_written": "../diary",
        "count": 1,
        "escape": True,
        "outcome": "blocked",
        "rule": "default",
        "command": result.inventory["commands"][1]["id"],
        "test": None,
        "from_env": ["HOME"],
    }
    (effect,) = result.inventory["effects"]
    assert {key: effect[key] for key in expected} == expected


def test_repeats_are_counted(user_world):
    script = "for i in 1 2 3 4; do true > out/f; (true > ~/diary); true > /dev/null; done"
    effects = user_world.audit(*sh(script), options=["--allow", "out"]).inventory["effects"]
    assert [(e["op"], e["escape"], e["count"]) for e in effects] == [
        ("create", False, 1),
        ("write", True, 4),
        ("write", False, 3),
    ]


def test_halves_of_a_rename_name_each_other(user_world):
    source, target = user_world.audit("call", "rename", "data", "moved").inventory["effects"]
    assert source["seq"] == target["seq"]
    assert (source["other"], target["other"]) == (target["target"], source["target"])


def test_allowed_call_that_fails_has_its_error(user_world):
    result = user_world.audit("call", "rmdir", "data", options=["--allow", "data"]).expect_clean()
    (effect,) = result.inventory["effects"]
    assert (effect["outcome"], effect["errno"]) == ("failed", "ENOTEMPTY")


def test_from_env_names_the_longest_prefix(user_world):
    app = str(user_world.home / ".app")
    user_world.env.update(APP=app, ALSO=f"{app}/", NEAR=f"{app}/ca", OLDPWD=f"{app}/cache")
    result = user_world.audit("rm", f"{app}/cache/one")
    assert sorted(result.effect_on(f"{app}/cache/one")["from_env"]) == ["ALSO", "APP"]


def test_parallel_writers_lose_nothing(user_world):
    script = "for p in a b c d; do seq -f out/$p%g 50 | xargs mkdir & done; wait"
    result = user_world.audit(*sh(script), options=["--allow", "out"]).expect_clean()
    made = sorted(map(str, user_world.path("out").iterdir()))
    assert len(made) == 200
    assert sorted(effect["target"] for effect in result.inventory["effects"]) == made


@pytest.mark.parametrize("name", [b"\xff", b"cut \xe2\x82", b"\xed\xa0\x80", b"\xc0\xaf"])
def test_name_that_is_not_utf8_keeps_its_bytes(user_world, name):
    inventory = user_world.audit("mkdir", name).expect(ESCAPED).inventory
    (effect,), (command,) = inventory["effects"], inventory["commands"]
    assert "\ufffd" in effect["target"]
    assert base64.b64decode(effect["target_base64"]) == bytes(user_world.root) + b"/" + name
    for holder in inventory, command:
        assert [base64.b64decode(word) for word in holder["argv_base64"]] == [b"mkdir", name]


def test_any_utf8_name_is_plain_text(user_world):
    name = 'é "\\ \n\t\x01\x7f 😀 %s%n'
    (effect,) = user_world.audit("mkdir", name).expect(ESCAPED).inventory["effects"]
    assert effect["target"] == str(user_world.path(name))
    assert "target_base64" not in effect


SECRET = "invented-for-this-test"


@pytest.mark.parametrize(
    "variable, arguments",
    [
        ("GITHUB_TOKEN", [SECRET]),
        ("db_password", [f"before{SECRET}after"]),
        ("API_KEY", [SECRET]),
        ("CLIENT_SECRET", [f"{SECRET}\udcff"]),
        (None, [f"--token={SECRET}"]),
        (None, ["--api-key", SECRET]),
        (None, ["-H", f"Authorization: Bearer {SECRET}"]),
        (None, [f"postgres://user:{SECRET}@db.invalid/app"]),
    ],
    ids=ascii,
)
def test_secret_is_recorded_nowhere(user_world, variable, arguments):
    if variable:
        user_world.env[variable] = SECRET
    result = user_world.audit(*sh("true > ~/diary"), "-", *arguments).expect(ESCAPED)
    assert "[redacted]" in " ".join(argvs(result)[0])
    stored = [path.read_bytes() for path in user_world.store.rglob("*") if path.is_file()]
    exact = [base64.b64decode(word) for word in result.inventory.get("argv_base64", [])]
    assert SECRET not in repr([result, stored, exact])


def test_no_redact_keeps_secrets(user_world):
    result = user_world.audit("true", f"--token={SECRET}", options=["--no-redact"])
    assert argvs(result) == [["true", f"--token={SECRET}"]]


def test_short_and_ordinary_values_are_not_secrets(user_world):
    user_world.env.update(USE_TOKEN="yes", GREETING="good morning")
    command = ["true", "yes", "good morning"]
    assert argvs(user_world.audit(*command)) == [command]


def test_environment_and_file_contents_are_never_recorded(user_world):
    user_world.env["GREETING"] = "good morning"
    code = "open(os.environ['HOME'] + '/diary', 'r+')"
    text = json.dumps(user_world.audit(*python(code)).expect(ESCAPED).inventory)
    assert "good morning" not in text and "dear diary" not in text
