"""A path that passes through a hidden place is hidden, whatever is done with it."""
import pytest
from arming import run
from world import ESCAPED, python, sh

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
    "ls ~/.keys/ssh/ && echo secret", "cat ~/.keys/not-on-this-machine",
])
def test_hidden(hiding, script):
    assert "secret" not in hiding(*sh(script)).expect(ESCAPED).stdout


def test_hidden_through_a_path_descriptor(hiding):
    result = hiding(*python("""
        directory = os.open(os.path.expanduser("~/.keys/ssh"), os.O_PATH)
        print(os.read(os.open("id", os.O_RDONLY, dir_fd=directory), 9))
    """))
    assert result.expect(ESCAPED).stdout == ""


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
