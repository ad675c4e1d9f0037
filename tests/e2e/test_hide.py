"""A path that passes through a hidden place is hidden, whatever is done with it."""
import pytest
from arming import run
from world import ESCAPED, PYTHON, python, sh

HIDE = "--check", "--hide", "~/.keys"


@pytest.fixture(params=["audit", "overlay", "redirect"])
def hiding(request, user_world):
    user_world.prepare("""
        mkdir -p ~/.keys ~/dotfiles/ssh; cd ~/dotfiles; echo secret | tee id ssh/id ../.keys/plain
        printf '#!/bin/sh\\necho secret\\n' > tool; chmod +x tool
        ln -s ../dotfiles/id ../dotfiles/ssh ../dotfiles/tool ../.keys; ln -s .keys/id ../outer
    """)

    def run_hiding(*command, options=()):
        if request.param == "audit":
            return user_world.audit(*command, options=(*HIDE, *options))
        return run(user_world, "arm", *command, options=(*HIDE, "--shadow", request.param, *options))
    return run_hiding


@pytest.mark.parametrize("script", [
    "cat ~/.keys/id", "cat ~/.keys/ssh/id", "cat ~/outer", "cd ~/.keys/ssh && cat id",
    'cat "$(realpath ~/.keys/id)" </dev/null', "env ~/.keys/tool", "stat -c secret ~/.keys/plain",
    "ls ~/.keys/ssh/ && echo secret", "cat ~/.keys/not-on-this-machine", "cd ~/.keys && echo secret",
])
def test_hidden(hiding, script):
    assert "secret" not in hiding(*sh(script)).expect(ESCAPED).stdout


def test_path_descriptor_is_no_mere_look(hiding):
    hiding(*python("os.open(os.path.expanduser('~/.keys'), os.O_PATH)")).expect(ESCAPED)


def test_hidden_through_a_path_descriptor(hiding):
    result = hiding(*python("""
        directory = os.open(os.path.expanduser("~/.keys/ssh"), os.O_PATH)
        print(os.read(os.open("id", os.O_RDONLY, dir_fd=directory), 9))
    """))
    assert result.expect(ESCAPED).stdout == ""


@pytest.mark.parametrize("script", [
    "ls -la ~ >/dev/null", "ls -la", "find ~ . -maxdepth 1 -size +0", "test -r .env && test -f .link",
    f"{PYTHON} -B -m unittest -q", f"{PYTHON} -B -m pytest -q",
])
def test_walker_may_look_at_a_hidden_entry(hiding, user_world, script):
    user_world.prepare("echo secret > .env; ln -s .env .link")
    user_world.write("test_a.py", "import unittest\nclass T(unittest.TestCase):\n def test_a(self): pass")
    hiding(*sh(script), options=("--hide", ".env", "--hide", ".link")).expect_clean()


@pytest.mark.parametrize("path", ["ssh/id", "ssh/./sub/../id"])
def test_glob_reaches_through_a_linked_directory(user_world, path):
    user_world.prepare("mkdir -p ~/.keys ~/ssh/sub; echo secret > ~/ssh/id; echo free > ~/ssh/pub; ln -s ../ssh ~/.keys")
    result = user_world.audit(*sh(f"cd ~/.keys; cat {path} ssh/pub"), options=("--hide", "~/.keys/**/id"))
    assert result.expect(ESCAPED).stdout == "free\n"


@pytest.mark.parametrize("script", [
    "ln ~/.keys/plain $TMPDIR/y; cat $TMPDIR/y", "ln ~/.keys/plain ~/y; cat ~/y", "ln -L ~/.keys/id ~/y; cat ~/y",
    "mv ~/.keys ~/y; cat ~/y/plain", "mv ~/dotfiles ~/y; cat ~/y/ssh/id",
])
def test_hidden_file_gets_no_other_name(hiding, script):
    assert "secret" not in hiding(*sh(script), options=("--hide", "~/dotfiles/ssh/id")).expect(ESCAPED).stdout


def test_write_through_a_hidden_link(hiding, user_world):
    hiding(*sh("echo x > ~/.keys/id"), options=("--allow", "~/dotfiles/")).expect(ESCAPED)
    assert user_world.path("~/dotfiles/id").read_text() == "secret\n"


def test_other_paths_stay_free(hiding):
    result = hiding(*sh("cd ~/dotfiles; cat id; test -e none || stat -c %s id; ./tool"))
    assert result.expect_clean().stdout == "secret\n7\nsecret\n"


@pytest.mark.parametrize("script", [
    "cat ~/.app/settings", "ln -s ~/.app $TMPDIR/l; cat $TMPDIR/l/settings",
    "cd ~/.app/cache; cat ../settings", "ln ~/.app/settings $TMPDIR/l; cat $TMPDIR/l",
])
def test_hide(world, script):
    result = world.audit(*sh(f"cat ~/diary; {script}"), options=("--hide", "~/.app/settings"))
    assert result.expect(ESCAPED).stdout == "dear diary\n"
    assert result.escaped_targets == {str(world.settings)}


def test_reads_are_free_without_hide(world):
    assert world.audit("cat", world.settings).expect_clean().inventory["effects"] == []
