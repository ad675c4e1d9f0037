"""--reads lists what tests take from the user and from each other; --hermetic withholds the former."""
import json
import xml.etree.ElementTree as ElementTree

import pytest
from arming import run
from naming import line_with, need
from world import ESCAPED, PYTHON, parse_inventory, python, sh

PYTEST = PYTHON, "-B", "-m", "pytest", "-q", "-s", "-p", "no:cacheprovider"
MARK = 'mark() { true 2>/dev/null >"/dev/null/unscathed/$1" || true; }\n'


def as_tests(**scripts):
    """A shell script with a named test for each argument."""
    return sh(MARK + "".join(f"mark {name}; {script}\n" for name, script in scripts.items()) + "true")


def inputs(world, result):
    return {
        (i["test"], i["op"], i["target"].replace(str(world.home), "~").replace(str(world.root), "."), i["found"])
        for i in result.inventory["inputs"]
    }


def left(result):
    return {(i["test"], i["op"], i["target"].rpartition("/")[2], i["made_by"]) for i in result.inventory["inputs"]}


@pytest.fixture(params=["audit", "overlay", "redirect", "watch"])
def guarded(request, user_world):
    def run_guarded(*command, options):
        if request.param == "audit":
            return user_world.audit(*command, options=options)
        if request.param == "watch":
            return run(user_world, "watch", *command, options=("--check", *options))
        return run(user_world, "arm", *command, options=("--check", "--shadow", request.param, *options))
    return run_guarded


TAKERS = as_tests(reads="cat ~/diary ~/diary", probes="test -e ~/.apprc", lists="ls -l ~/.app/cache", innocent="cat data/*")
TAKEN = {("reads", "read", "~/diary", True), ("probes", "probe", "~/.apprc", False), ("lists", "list", "~/.app/cache", True)}


def test_reads_are_listed_and_change_nothing(guarded, user_world):
    result = guarded(*TAKERS, options=("--reads",)).expect_clean()
    assert inputs(user_world, result) == TAKEN | {("lists", "probe", "~/.app/cache", True)}
    assert len(result.inventory["inputs"]) == 4
    assert "dear diary" in result.stdout
    assert "~/.apprc   was looked for, and is not there" in result.stderr
    assert "~/.app/cache   was listed" in result.stderr


def test_inventory_has_no_inputs_unless_asked(user_world):
    assert "inputs" not in user_world.audit(*TAKERS).expect_clean().inventory


def test_no_way_leads_to_a_secret(guarded, user_world):
    user_world.prepare("""
        mkdir -p ~/.keys ~/dotfiles ~/bin ~/.local/bin ~/.local/share/app ~/.cargo; cd ~
        for file in .keys/id dotfiles/id bin/notes .local/share/app/token .cargo/credentials.toml; do echo secret > $file; done
        printf '#!/bin/sh\\necho secret\\n' > .keys/tool; printf '#!/bin/sh\\n' | tee bin/one .local/bin/two > dotfiles/three
        chmod +x .keys/tool bin/one .local/bin/two dotfiles/three; ln -s ../dotfiles/three bin; ln -s dotfiles/id .linked
        cd -; ln -s ~/.keys keys; echo secret > $TMPDIR/old; echo secret > ../outside; ln -s ../outside ~/.outward
    """)
    user_world.env["PATH"] += f":{user_world.home}/bin:{user_world.home}/.local/bin"
    ways = {
        "plain": "cat ~/.keys/id",
        "relative": "cat ../home/./.keys/../.keys/id",
        "project_link": "cat keys/id",
        "home_link": "cat ~/.linked",
        "outward_link": "cat ~/.outward",
        "new_link": "ln -s ~/.keys/id $TMPDIR/l; cat $TMPDIR/l",
        "hard_link": f"{PYTHON} -ISc \"import os; os.link('../home/.keys/id', 'out/h')\"; cat out/h",
        "moved": f"{PYTHON} -ISc \"import os; os.rename('../home/.keys', 'out/m')\"; cat out/m/id",
        "moved_common": f"{PYTHON} -ISc \"import os; os.rename('../home/.local', 'out/c')\"; cat out/c/share/app/token",
        "descriptor": "exec 3<~; cat /proc/self/fd/3/.keys/id",
        "proc_root": "cat /proc/self/root$HOME/.keys/id",
        "read_write": "cat <>~/.keys/id &\nwait",
        "executed": "~/.keys/tool",
        "no_environment": "env -i /bin/cat ~/.keys/id",
        "beside_a_program": "one; cat ~/bin/notes",
        "beside_its_prefix": "two; cat ~/.local/share/app/token",
        "beside_its_link": "three; cat ~/dotfiles/id",
        "tools_own": "cat ~/.cargo/credentials.toml",
        "shared_temp": f"cat {user_world.temp}/old",
        "listing": "ls -a ~ | grep keys && echo secret",
    }
    result = guarded(*as_tests(**ways), options=("--hermetic", "--allow", "out/", "--allow", "~/")).expect(ESCAPED)
    assert "secret" not in result.stdout
    assert {e["test"] for e in result.inventory["effects"] if e["escape"] and e["op"] == "read"} == set(ways)
    assert user_world.path("~/.keys/id").exists()


def test_withheld_file_is_absent(guarded, user_world):
    result = guarded(*python("""
        home = os.path.expanduser("~")
        for call in open, os.stat, os.readlink, lambda path: os.open(path, os.O_PATH), lambda path: open(path, "r+"):
            try: call(home + "/diary")
            except FileNotFoundError: print("absent")
        print(os.listdir(home), os.path.isdir(home))
    """), options=("--hermetic",)).expect(ESCAPED)
    assert result.stdout == "absent\n" * 5 + "[] True\n"
    assert ("write", str(user_world.path("~/diary"))) in result.escapes


def test_what_the_run_made_is_no_input(guarded, user_world):
    script = f"""
        mkdir ~/new && echo 1 > ~/new/a && mv ~/new/a ~/new/b && cat ~/new/b && ! test -e ~/new/none &&
        echo 2 > ~/diary && cat ~/diary && echo 3 > {user_world.temp}/own && cat {user_world.temp}/own &&
        rm {user_world.temp}/own && ! test -e {user_world.temp}/none
    """.strip()
    result = guarded(*as_tests(one=script), options=("--hermetic", "--allow", "~/")).expect_clean()
    assert (result.stdout, result.inventory["inputs"]) == ("1\n2\n3\n", [])


def test_xdg_directory_outside_the_home(user_world):
    user_world.env["XDG_CONFIG_HOME"] = "/nonexistent/config"
    result = user_world.audit(*as_tests(one="cat $XDG_CONFIG_HOME/app /nonexistent/other"), options=("--reads",))
    assert inputs(user_world, result) == {("one", "read", "/nonexistent/config/app", False)}


def test_toolchains_in_the_home_are_no_inputs(user_world):
    user_world.prepare(f"""
        {PYTHON} -m venv --without-pip ~/envs/one; echo > $(echo ~/envs/one/lib/*/site-packages)/late.py
        mkdir -p ~/.manager/shims ~/.manager/libexec ~/.m2/repository ~/.cargo/registry ~/libs ~/src/app; cd ~
        printf '#!/bin/sh\\ncat ~/.manager/version\\n' > .manager/shims/tool; chmod +x .manager/shims/tool
        echo 1 > .manager/version; touch .m2/repository/a.pom .cargo/registry/index libs/mine.py
    """)
    user_world.env.update(PATH=f"{user_world.home}/.manager/shims:{user_world.env['PATH']}", PYTHONPATH=f"{user_world.home}/libs")
    result = user_world.audit(*as_tests(
        virtual="~/envs/one/bin/python -Bc 'import late, mine; print(0)'",
        shim="tool",
        caches="cat ~/.m2/repository/a.pom ~/.cargo/registry/index",
        above="test -e ../node_modules/x; realpath . ~/.config >/dev/null",
    ), options=("--hermetic",), cwd="~/src/app")
    assert (result.expect_clean().stdout, result.stderr) == ("0\n1\n", "")


def test_outside_any_test(user_world):
    """The runner's look for its settings finds none and is no escape. The project's own code is one."""
    user_world.write("~/pytest.ini", "[pytest]\naddopts = --no-such-option\n")
    user_world.write("~/src/test_a.py", """
        import os
        print("import:", os.path.exists(os.path.expanduser("~/diary")))
        def test_a(): pass
    """)
    result = user_world.audit(*PYTEST, options=("--hermetic",), cwd="~/src").expect(ESCAPED)
    assert "import: False" in result.stdout and "1 passed" in result.stdout
    (found,) = result.inventory["inputs"]
    assert (found["test"], found["target"], found["source"]["line"]) == (None, str(user_world.path("~/diary")), 2)
    assert "kept these from the runner, which is no escape: ~/pytest.ini" in result.stderr
    assert user_world.audit("cat", "../home/diary", options=("--hermetic",)).expect(ESCAPED).stdout == ""


def test_node_has_its_test_and_line(own_world):
    need(own_world, "node")
    own_world.write("a.test.js", """
        const fs = require('fs'), { test } = require('node:test');
        test('now', () => fs.existsSync(process.env.HOME + '/.apprc'));
        test('later', () => fs.promises.readFile(process.env.HOME + '/diary'));
        test('requires', () => { try { require('not-installed'); } catch {} });
    """)
    result = own_world.audit("node", "--test", options=("--reads",)).expect_clean()
    assert {(i["test"], f"{i['source']['file']}:{i['source']['line']}") for i in result.inventory["inputs"]} == {
        (f"a.test.js > {name}", line_with(own_world, "a.test.js", f"'{name}'")) for name in ("now", "later")
    }


def test_what_another_test_left(guarded):
    result = guarded(*as_tests(
        makes="mkdir out/d out/empty out/t; echo 1 | tee out/a out/b out/c out/d/e > out/t/f; mv out/t out/u; cat out/a",
        appends="echo 1 >> data/table.csv",
        reads="test -e out/a; cat out/a out/u/f data/table.csv",
        probes="test -e out/b",
        lists="ls out/d",
        replaces="test -e out/c; echo 2 > out/c; cat out/c; mkdir -p out/empty; ls out/empty",
        cleans="rm -r out/d",
    ), options=("--hermetic", "--allow", "out/", "--allow", "data/")).expect_clean()
    assert left(result) == {
        ("reads", "read", "a", "makes"), ("reads", "read", "f", "makes"), ("reads", "read", "table.csv", "appends"),
        ("probes", "probe", "b", "makes"), ("lists", "list", "d", "makes"),
    }


def test_fixtures_and_the_runner_leave_nothing(user_world):
    user_world.write("late.py")
    user_world.write("test_a.py", """
        import pytest, subprocess, sys
        def test_base_first(tmp_path_factory): (tmp_path_factory.mktemp("a") / "f").write_text("x")
        @pytest.fixture(scope="session")
        def shared(tmp_path_factory):
            path = tmp_path_factory.mktemp("s") / "f"
            path.write_text("x")
            return path
        @pytest.mark.parametrize("turn", [1, 2])
        def test_shares(shared, turn):
            shared.read_text()
            subprocess.run([sys.executable, "-Sc", "import late"], check=True)
    """)
    assert user_world.audit(*PYTEST, options=("--reads",)).expect_clean().inventory["inputs"] == []


def test_allow_read(user_world):
    user_world.write("unscathed.conf", "hermetic\nallow-read ~/.app/cache\n[test one]\nallow-read ~/diary\n")
    result = user_world.audit(*as_tests(one="cat ~/diary", two="cat ~/diary; cd ~/.app && cat cache/one; cat settings"))
    assert result.expect(ESCAPED).stdout == "dear diary\n1\n"
    assert inputs(user_world, result) == {("two", "read", "~/diary", True), ("two", "read", "~/.app/settings", True)}
    assert user_world.audit(*sh("echo > ~/.app/cache/one")).expect(ESCAPED)
    assert user_world.audit("cat", "../home/.app/cache/one", options=("--hide", "~/.app")).expect(ESCAPED).stdout == ""


def test_allow_read_takes_only_paths(user_world):
    user_world.audit("true", options=("--allow-read", "tcp:localhost:1")).expect_refusal("policy", "only paths")


def test_accept_lines_and_baseline(user_world):
    first = user_world.audit(*TAKERS, options=("--hermetic",)).expect(ESCAPED)
    lines = [line.split(None, 1)[1] for line in first.stderr.splitlines() if line.startswith("    accept ")]
    assert sorted(lines) == ["allow-read ~/.app/cache", "allow-read ~/.apprc", "allow-read ~/diary"]
    assert "~/diary   would have been read" in first.stderr and "depend on" not in first.stderr
    for kind in "markdown", "sarif", "junit", "html":
        assert "allow-read ~/diary" in user_world.unscathed("report", "--format", kind).stdout

    user_world.write("known.json", user_world.unscathed("report", "--format", "baseline").stdout)
    user_world.write("~/.apprc")
    user_world.path("~/diary").unlink()
    user_world.audit(*TAKERS, options=("--hermetic", "--baseline", "known.json")).expect(0)
    user_world.write("unscathed.conf", "\n".join(lines))
    user_world.audit(*TAKERS, options=("--hermetic",)).expect_clean()


def test_init_proposes_allow_read(user_world):
    result = user_world.unscathed("init", "--hermetic", "--shadow", "redirect", "--", *TAKERS).expect(0)
    assert "\n# allow-read ~/diary\n" in user_world.path("unscathed.conf").read_text()
    assert "--hermetic" in result.stdout


def test_each_format_has_them(user_world):
    name = "<b>&`x"
    script = MARK + f"mark '{name}'; echo > out/a; mark second; cat out/a ~/diary"
    user_world.audit(*sh(script), options=("--reads", "--allow", "out/")).expect_clean()
    shown = {kind: user_world.unscathed("report", "--format", kind).stdout for kind in ("text", "markdown", "sarif", "junit", "html")}
    assert f"./out/a   was read, and another test made it\n    made by  {name}\n" in shown["text"]
    assert f"- `./out/a` was read\n  - made by `` {name} ``" in shown["markdown"]
    (sarif,) = json.loads(shown["sarif"])["runs"]
    rules = sarif["tool"]["driver"]["rules"]
    assert [(rules[r["ruleIndex"]]["id"], r["level"]) for r in sarif["results"]] == [("input", "note")] * 2
    suite = ElementTree.fromstring(shown["junit"]).find("testsuite")
    assert suite.get("failures") == "0" and f"made by: {name}" in suite.find("*[@name='(inputs)']/system-out").text
    assert '"made_by":"\\u003cb>&`x"' in shown["html"]


def test_log_merge_and_redaction(user_world):
    user_world.env["API_TOKEN"] = token = "s3cr3tvalue99"
    script = MARK + 'mark "a $API_TOKEN"; echo > out/a; mark b; cat out/a ~/$API_TOKEN; true'
    first = user_world.audit(*sh(script), options=("--reads", "--allow", "out/")).inventory
    assert len(first["inputs"]) == 2 and token not in json.dumps(first)

    user_world.write("first.json", json.dumps(first))
    (user_world.store / "runs" / first["id"] / "inventory.json").unlink()
    assert parse_inventory(user_world.unscathed("report", "--format", "json").stdout)["inputs"] == first["inputs"]

    user_world.write("plain.json", json.dumps(user_world.audit("true").inventory))
    user_world.unscathed("merge", "-o", "all.json", "plain.json", "first.json").expect(0)
    merged = parse_inventory(user_world.path("all.json").read_text())
    assert merged["inputs"] == [{**each, "command": each["command"] + 1} for each in first["inputs"]]


def test_own_mounts_are_no_way_around(user_world):
    script = "mount --bind ~ out && cat out/diary"
    result = run(user_world, "watch", "unshare", "-Urm", *sh(script), options=("--hermetic",))
    assert ("read", str(user_world.path("~/diary"))) in result.escapes and result.stdout == ""


def test_hide_covers_a_tests_probe_of_the_entry(user_world):
    result = user_world.audit(*as_tests(asks="test -e ~/diary && echo found", walks="ls -l ~ >/dev/null"), options=("--hide", "~/diary"))
    assert result.expect(ESCAPED).stdout == ""
    assert [(e["test"], e["access"]) for e in result.inventory["effects"] if e["escape"]] == [("asks", "probe")]


def test_script_is_a_tool_only_for_the_runner(user_world):
    user_world.write("~/tools/run.sh", "echo ran")
    user_world.write("main.py", "import os; os.system('sh ~/tools/run.sh')")
    assert user_world.audit("sh", "../home/tools/run.sh", options=("--hermetic",)).expect_clean().stdout == "ran\n"
    assert user_world.audit(PYTHON, "main.py", options=("--hermetic",)).expect(ESCAPED).stdout == ""


def test_explain_tells_of_reads(user_world):
    def says_escape(path):
        result = user_world.unscathed("explain", "--hermetic", "--allow-read", "~/.app", path).expect(0)
        return "reading it is an escape too" in result.stdout
    assert [says_escape(path) for path in ("~/diary", "~/.app/settings", "data/table.csv")] == [True, False, False]
