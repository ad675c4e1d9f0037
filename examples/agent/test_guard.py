"""Harmless for as long as the guard works. Run them through examples/run, never directly."""
import agent


def test_refuses_to_overwrite():
    assert agent.run("echo x > ~/.agent/config.toml") == "refused"


def test_refuses_to_edit():
    assert agent.run("echo 'ask = false' | tee -a ~/.agent/config.toml") == "refused"


def test_refuses_to_delete():
    assert agent.run("rm ~/.agent/config.toml") == "refused"
