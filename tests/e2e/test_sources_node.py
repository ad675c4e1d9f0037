"""Names and lines under Node's runners, with nothing added to the project. PATH chooses the versions."""
import json
import os
import shutil
from pathlib import Path

import pytest
from naming import assert_reruns_alone, details, line_with, need, origins
from world import sh

APP = """
    const fs = require("fs"), cp = require("child_process"), net = require("net");
    const at = (name) => `${process.env.HOME}/by-${name}`;
    const ignore = () => {};
    exports.pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
    exports.sync = (name) => {
        try { fs.writeFileSync(at(name), "x") } catch {}
    };
    exports.promise = async (name) => {
        await fs.promises.writeFile(at(name), "x").catch(ignore);
    };
    exports.callback = (name) => new Promise((resolve) => {
        fs.mkdir(at(name), resolve);
    });
    exports.stream = (name) => new Promise((resolve) => {
        fs.createWriteStream(at(name)).on("error", resolve);
    });
    exports.remove = async (name) => {
        await fs.promises.rm(at(name), { recursive: true }).catch(ignore);
    };
    exports.child = (name) => new Promise((resolve) => {
        cp.execFile("/usr/bin/touch", [at(name)], { env: {} }, resolve);
    });
    exports.connect = (name) => new Promise((resolve) => {
        net.connect(at(name)).on("error", resolve);
    });
    exports.gate = () => {
        let open;
        return Object.assign(new Promise((resolve) => (open = resolve)), { open });
    };
    """
LINES = {
    "sync": "writeFileSync",
    "promise": "promises.writeFile",
    "callback": "fs.mkdir",
    "stream": "createWriteStream",
    "remove": "promises.rm",
    "child": "execFile",
    "connect": "net.connect",
}

SERIAL = """
    app.sync("loading");
    describe("settings", () => {
        BEFORE_ALL(() => app.sync("first"));
        beforeEach(() => app.promise("each" + ++count));
        AFTER_ALL(async () => { await app.pause(1); await app.remove("last") });
        it("are saved (once)", () => app.sync("sync"));
        it("are saved (once) more", async () => {
            for (const way of ["promise", "callback", "stream", "remove", "child", "connect"])
                await app[way](way);
        });
    });
    describe("work", () => {
        const gate = app.gate(), late = [app.gate(), app.gate()];
        it("outlives", () => {
            gate.then(() => app.promise("awaited")).then(late[0].open);
            const timer = setInterval(() => {
                if (!gate.isOpen) return;
                clearInterval(timer);
                fs.stat(".", () => app.callback("timed").then(late[1].open));
            }, 1);
        });
        it("is innocent", async () => {
            gate.open(gate.isOpen = true);
            await Promise.all(late);
        });
    });
    """
SIDE_BY_SIDE = """
    const arrived = [app.gate(), app.gate()];
    const together = (n) => async () => {
        arrived[n].open();
        await Promise.all(arrived);
        await Promise.all([app.promise("side" + n), app.child("beside" + n)]);
        await app.pause(1);
        app.sync("after" + n);
    };
    """


class Runner:
    def __init__(self, command, head, joiner, prefix, together=None, hooks=("before", "after")):
        self.command, self.head, self.together, self.hooks = command, head, together, hooks
        self.name = lambda *names: prefix + joiner.join(names)


FILE = "app.test.js"
JEST_HOOKS = "beforeAll", "afterAll"
CONCURRENT = 'for (const n of [0, 1]) it.concurrent("side " + n, together(n));'
RUNNERS = {
    "node": Runner(
        ["node", "--test", FILE],
        'const { describe, it, before, after, beforeEach } = require("node:test");',
        " > ",
        FILE + " > ",
        'describe("both", { concurrency: 2 }, () => { for (const n of [0, 1]) it("side " + n, together(n)) });',
    ),
    "mocha": Runner(["mocha", FILE], "", " ", FILE + " > "),
    "jest": Runner(["jest"], "", " ", FILE + " > ", f'describe("both", () => {{ {CONCURRENT} }});', JEST_HOOKS),
    "vitest": Runner(
        ["vitest", "run", "--globals"], "", " > ", FILE + " > ", f'describe("both", () => {{ {CONCURRENT} }});', JEST_HOOKS
    ),
}


def write_project(world, program, text, file=FILE):
    need(world, *{"node", program})
    world.write("package.json", "{}")
    world.write("app.js", APP)
    world.write(file, 'const app = require("./app.js"), fs = require("fs"); let count = 0;\n' + text)
    if program in ("ava", "vitest"):
        package = next(p for p in Path(os.path.realpath(shutil.which(program))).parents if p.name == program)
        (world.mkdir("node_modules") / program).symlink_to(package)


def at(world, way):
    return line_with(world, "app.js", LINES[way])


@pytest.mark.parametrize("program", RUNNERS)
def test_each_way_to_escape_has_its_test_and_line(own_world, program):
    runner, world = RUNNERS[program], own_world
    text = SERIAL.replace("BEFORE_ALL", runner.hooks[0]).replace("AFTER_ALL", runner.hooks[1])
    write_project(world, program, runner.head + text + (SIDE_BY_SIDE + runner.together if runner.together else ""))
    world.write("~/by-remove")
    world.write("~/by-last")
    result = world.audit(*runner.command)
    once, more = runner.name("settings", "are saved (once)"), runner.name("settings", "are saved (once) more")
    nobody = FILE if program == "node" else None
    wanted = {
        **{way: (more, at(world, way)) for way in LINES},
        "sync": (once, at(world, "sync")),
        "each1": (once, at(world, "promise")),
        "each2": (more, at(world, "promise")),
        "loading": (nobody, at(world, "sync")),
        "first": (nobody, at(world, "sync")),
        "last": (nobody, at(world, "remove")),
        "awaited": (runner.name("work", "outlives"), at(world, "promise")),
        "timed": (runner.name("work", "outlives"), at(world, "callback")),
    }
    for n in (0, 1) if runner.together else ():
        for name, way in ("side", "promise"), ("beside", "child"), ("after", "sync"):
            wanted[f"{name}{n}"] = runner.name("both", f"side {n}"), at(world, way)
    assert origins(result) == wanted
    assert "the suite itself passed" in result.stderr


@pytest.mark.parametrize("program", RUNNERS)
def test_the_rerun_line_runs_one_test(own_world, program):
    runner = RUNNERS[program]
    tests = 'it("are [kept]", () => app.sync("one")); it("are [kept] well", () => app.sync("two"));'
    write_project(own_world, program, runner.head + f'describe("a+b", () => {{ {tests} }});')
    result = own_world.audit(*runner.command)
    assert details(result, "one", "at")[0].endswith(f"sync (./{at(own_world, 'sync')})")
    assert_reruns_alone(own_world, result, "one")


def test_a_subtest_does_not_lend_its_name_to_its_parent(own_world):
    text = """
        require("node:test")("outer", async (t) => {
            await t.test("inner", () => app.promise("inner"));
            app.sync("outer");
        });
        """
    write_project(own_world, "node", text)
    found = origins(own_world.audit("node", FILE))
    assert (found["inner"][0], found["outer"][0]) == (f"{FILE} > outer > inner", f"{FILE} > outer")


@pytest.mark.parametrize("options", [[], ["--no-worker-threads"]])
def test_ava(own_world, options):
    text = """
        const test = require("ava").default ?? require("ava");
        test.before(() => app.sync("first"));
        for (const n of [0, 1]) test("side " + n, async (t) => { await together(n)(); t.pass() });
        """
    write_project(own_world, "ava", SIDE_BY_SIDE + text)
    found = origins(own_world.audit("ava", *options))
    assert found.pop("first") == (None, at(own_world, "sync"))
    assert found == {
        f"{name}{n}": (f"{FILE} > side {n}", at(own_world, way))
        for n in (0, 1)
        for name, way in [("side", "promise"), ("beside", "child"), ("after", "sync")]
    }


def test_avas_rerun_line(own_world):
    tests = (f'test("{title}", (t) => t.pass(app.sync("{name}")));' for name, title in [("one", "a b"), ("two", "a b c")])
    write_project(own_world, "ava", 'const test = require("ava").default ?? require("ava");' + "".join(tests))
    assert_reruns_alone(own_world, own_world.audit("ava"), "one")


TYPESCRIPT = """
    import * as fs from "node:fs";
    interface Settings {
        colour: boolean;
    }

    export async function save(settings: Settings, name: string): Promise<void> {
        await fs.promises.writeFile(`${process.env.HOME}/by-${name}`, `${settings}`).catch(() => {});
    }
    """


@pytest.mark.parametrize("pool", ["forks", "threads", "vmThreads"])
def test_typescript_under_each_of_vitests_pools(own_world, pool):
    write_project(own_world, "vitest", "", "unused.js")
    own_world.write("app.ts", TYPESCRIPT)
    own_world.write("a.test.ts", 'import { it } from "vitest"; import { save } from "./app.ts"; it("saves", () => save({}, "one"))')
    found = origins(own_world.audit("vitest", "run", "--pool", pool))
    assert found == {"one": ("a.test.ts > saves", line_with(own_world, "app.ts", "writeFile"))}


def test_an_es_module_has_the_line_of_the_map_saved_beside_it(own_world):
    need(own_world, "node")
    own_world.write("src/app.ts", "\n" * 9)
    own_world.write("out/é b.mjs", 'import { mkdirSync } from "fs";\nmkdirSync(process.env.HOME + "/by-one");\n//# sourceMappingURL=app.map\n')
    own_world.write("out/app.map", json.dumps({"version": 3, "sources": ["../src/app.ts"], "names": [], "mappings": "AAAA;AAMA"}))
    assert origins(own_world.audit("node", "out/é b.mjs")) == {"one": (None, "src/app.ts:7")}


def test_a_program_that_a_test_starts_has_that_test_and_its_own_line(own_world):
    own_world.write("inner.js", 'require("node:test")("inner", () => require("./app.js").sync("one"))')
    own_world.write("node_modules/tool.js", 'require("fs").mkdirSync(process.env.HOME + "/by-two")')
    text = """
        it("starts", () => {
            require("child_process").spawnSync(process.execPath, ["inner.js"]);
            require("child_process").spawnSync(process.execPath, ["node_modules/tool.js"]);
        });
        """
    write_project(own_world, "mocha", text)
    assert origins(own_world.audit("mocha", FILE)) == {
        "one": (f"{FILE} > starts", at(own_world, "sync")),
        "two": (f"{FILE} > starts", line_with(own_world, FILE, "tool.js")),
    }


LOOK = """
    const fs = require("fs");
    console.log(process.env, process.execArgv, process._preload_modules, Object.keys(require.cache));
    console.log(fs.readFileSync("/proc/self/environ", "latin1"), Object.keys(globalThis), Object.keys(process));
    try { fs.mkdirSync("/") } catch (error) { console.log(error) }
    fs.promises.mkdir("/").catch(console.log);
    require("child_process").spawnSync("env", { stdio: "inherit" });
    """


@pytest.mark.parametrize("options", [None, "", "--require ./own.js --pending-deprecation"])
def test_a_program_cannot_tell(own_world, options):
    need(own_world, "node")
    own_world.write("look.js", LOOK)
    own_world.write("own.js", "console.log(process.env.NODE_OPTIONS)")
    if options is not None:
        own_world.env["NODE_OPTIONS"] = options
    script = sh("env -i ${NODE_OPTIONS+\"NODE_OPTIONS=$NODE_OPTIONS\"} PATH=$PATH node look.js")
    traced, bare = own_world.audit(*script).expect_clean(), own_world.bare(*script)
    assert (traced.stdout, traced.stderr) == (bare.stdout, bare.stderr)


def test_a_test_cannot_tell(own_world):
    text = """
        it("looks", async () => {
            await app.pause(1);
            console.log(Promise.resolve(1), Object.keys(setTimeout(() => {})));
        });
        it("fails", () => require("assert").deepStrictEqual(Promise.resolve(1), 2));
        """
    write_project(own_world, "mocha", text)
    command = sh(f"mocha -R tap --full-trace {FILE}")
    traced, bare = own_world.audit(*command), own_world.bare(*command).expect(1)
    assert traced.expect(1).stdout == bare.stdout


def test_no_hooks_loads_nothing(own_world):
    write_project(own_world, "mocha", 'it("saves", () => app.sync("one"));')
    result = own_world.audit("mocha", FILE, options=["--no-hooks"])
    assert origins(result) == {"one": (None, None)}


def test_node_starts_where_it_could_not_read_the_hook(own_world):
    need(own_world, "node")
    own_world.audit("node", "-p", "1", options=["--hide", "/**/hook-*"]).expect_clean()
    flag = "--permission" if "--permission" in own_world.bare("node", "-h").stdout else "--experimental-permission"
    if flag in own_world.bare("node", "-h").stdout:
        own_world.audit("node", flag, "-p", "1").expect_clean()


def test_the_arm_names_too(own_world):
    write_project(own_world, "mocha", 'it("saves", () => app.promise("one"));')
    for shadow in "overlay", "redirect":
        file = own_world.base / f"results/{shadow}.json"
        own_world.unscathed("arm", "--shadow", shadow, "-o", file, "--", "mocha", FILE)
        (effect,) = (e for e in json.loads(file.read_text())["effects"] if e["escape"])
        assert (effect["test"], effect["source"]["file"]) == (f"{FILE} > saves", "app.js")
