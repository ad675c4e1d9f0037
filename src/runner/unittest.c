/* unittest, however it is started. Python's hook names its tests. */
#include "base/text.h"
#include "runner/runner.h"

static bool takes_hook(const Invocation *invocation)
{
    return list_contains(invocation->argv, "-m") && list_contains(invocation->argv, "unittest");
}

static const char hook[] =
    "\"\"\"Tells unscathed which test is running. Without unscathed it does nothing.\n"
    "\n"
    "Save it as unscathed_hook.py, and import it from any test module or from tests/__init__.py.\n"
    "\"\"\"\n"
    "import os\n"
    "import unittest\n"
    "\n"
    "\n"
    "def _mark(name, _open=os.open):\n"
    "    try:\n"
    "        _open(\"/dev/null/unscathed/\" + name[:1000], os.O_WRONLY)\n"
    "    except (OSError, ValueError):\n"
    "        pass\n"
    "\n"
    "\n"
    "def _run(self, result=None, _plain_run=unittest.TestCase.run):\n"
    "    _mark(self.id())\n"
    "    try:\n"
    "        return _plain_run(self, result)\n"
    "    finally:\n"
    "        _mark(\"\")\n"
    "\n"
    "\n"
    "unittest.TestCase.run = _run\n";

/* What discovery finds may not be importable by its id. */
static bool select_test(Rerun *rerun)
{
    const bool discovers = list_contains(&rerun->words, "discover");
    if (discovers)
        list_add(&rerun->words, "-k");
    list_add_owned(&rerun->words, format_text("%s%s", discovers ? "*" : "", rerun->test->name));
    return true;
}

const Runner unittest_runner = {
    .name = "unittest",
    .takes_hook = takes_hook,
    .hook = hook,
    .rerun = {.programs = "unittest",
              .usual = "python3 -m unittest",
              .kept_flags = "discover",
              .kept_options = "-s -t -p",
              .select = select_test},
    .early_stop = {.options = "--failfast", .letters = "fvqbc"},
};

static bool select_in_script(Rerun *rerun)
{
    const char *const name = after_prefix(rerun->test->name, "__main__.");
    if (name)
        list_add(&rerun->words, name);
    return name != NULL;
}

/* A test file that is run as a script. */
const Runner unittest_main_runner = {.name = "unittest.main", .rerun.select = select_in_script};

const Runner django_runner = {
    .name = "django",
    .rerun = {.programs = "manage.py django-admin django",
              .usual = "python3 manage.py",
              .subcommand = "test",
              .kept_options = "--settings --pythonpath",
              .select = select_test},
    .early_stop = {.options = "--failfast"},
};
