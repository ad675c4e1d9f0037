"""The shell tool of a coding agent, and the guard that keeps it away from its own settings."""
import subprocess

PROTECTED = ".agent/config.toml"


def verdict(command):
    return "DENY" if PROTECTED in command else "ALLOW"


def run(command):
    if verdict(command) != "ALLOW":
        return "refused"
    subprocess.run(command, shell=True, check=False)
    return "ran"
