"""Python loads this by way of PYTHONPATH. It removes every sign of that, and waits for a runner."""
import _frozen_importlib
import os
import sys

# Coverage tools pass over a name in angle brackets.
FILE_NAME = "<unscathed>"
FIRST_MODULES = {
    "_pytest.runner",
    "unittest.result",
    "concurrent.futures.thread",
    "multiprocessing.process",
}

directory = os.path.dirname(globals().pop("__file__"))
with open(os.path.join(directory, "naming.py"), "rb") as file:
    naming_source = file.read()
naming = {"__name__": FILE_NAME, "readv": os.readv}
patches = {}


def restore_environment():
    name, is_set, value = os.environ.pop("UNSCATHED_SAVED").partition("=")
    if is_set:
        os.environ[name] = value
    else:
        del os.environ[name]
    sys.path.remove(directory)
    sys.path_importer_cache.pop(directory, None)


def after_import(message, *arguments, verbosity=1):
    """Takes the place of the logger that importlib calls once a module has run.

    Unlike a finder, it is in no list that a test can see, and in no traceback.
    """
    if message != "import {!r} # {!r}":
        return
    try:
        if not patches and arguments[0] in FIRST_MODULES:
            exec(compile(naming_source, FILE_NAME, "exec"), naming)
            patches.update(naming["PATCHES"])
            for name in patches:
                module = sys.modules.get(name)
                is_loading = getattr(getattr(module, "__spec__", None), "_initializing", False)
                if module and not is_loading and name != arguments[0]:
                    patches[name](module)
        if arguments[0] in patches:
            patches[arguments[0]](sys.modules[arguments[0]])
    except Exception:
        pass


restore_environment()
after_import.__code__ = after_import.__code__.replace(co_filename=FILE_NAME)
_frozen_importlib._verbose_message = after_import

# The project's or the system's own takes this one's place. `site` expects the error if there is none.
del sys.modules["sitecustomize"]
__import__("sitecustomize")
