"""git may refresh its index, and may not change what is staged."""
import pytest
from arming import MODES, run_in
from world import ESCAPED, GAP, sh

# The world lies in /tmp, all of which Landlock would otherwise leave open.
TIGHT = ["--strict-temp", "--no-presets"]
# Each diff-index fails unless the command before it has really written the index.
QUERIES = [
    "git status --short",
    "git diff --quiet",
    "git -C data -c x.y=z --no-pager diff --stat",
    "git --git-dir .git --work-tree . status -s",
    "git describe --always --dirty",
    "git -c alias.st=status st -s",
    "git stash list; git update-index -q --refresh",
]
REFRESH = "git update-index --refresh; git diff-index --quiet HEAD"


@pytest.fixture
def repository(user_world):
    user_world.write("~/.gitconfig", "[user]\nname = a\nemail = a@example.test\n")
    user_world.prepare("git init -q; git add .; git commit -qm x")
    return user_world


def age(world, name):
    world.prepare(f"touch -d 2001-01-01 {name}")


def staged(world):
    return world.bare("git", "ls-files", "-sv").expect(0).stdout


@pytest.mark.parametrize("mode", MODES)
def test_queries_behave_as_in_a_bare_run(repository, mode):
    script = "".join(
        f"touch -d {2001 + i}-01-01 data/table.csv; {query}; git diff-index --quiet HEAD; echo $?\n"
        for i, query in enumerate(QUERIES)
    )
    bare = repository.bare(*sh(script)).expect(0)
    options = [*TIGHT, "--allow", "data/table.csv"]
    result = run_in(repository, mode, *sh(script), options=options).expect_clean()
    assert (result.stdout, result.stderr) == (bare.stdout, "")
    assert result.stdout.split().count("0") == len(QUERIES)


@pytest.mark.parametrize("mode", MODES)
def test_worktree_and_its_submodule(repository, mode):
    repository.prepare("""
        git clone -q . ../library; git worktree add -q ../linked; cd ../linked
        git -c protocol.file.allow=always submodule -q add "$PWD/../library" sub; git commit -qm sub""")
    age(repository, "../linked/data/table.csv ../linked/sub/data/table.csv")
    script = "git status -s; git diff-index --quiet HEAD; git -C sub diff-index --quiet HEAD"
    run_in(repository, mode, "sh", "-ec", script, options=TIGHT, cwd="../linked").expect_clean()


@pytest.mark.parametrize("mode", MODES)
def test_root_below_the_top(repository, mode):
    age(repository, "data/table.csv")
    options = [*TIGHT, "--root", "."]
    run_in(repository, mode, "sh", "-ec", REFRESH, options=options, cwd="data").expect_clean()


def test_queries_side_by_side(repository):
    script = "for job in 1 2 3 4; do for i in $(seq 15); do git status -s; done & done; wait"
    assert repository.audit(*sh(script)).expect_clean().stderr == ""
    assert not repository.path(".git/index.lock").exists()


def test_split_and_shared_index(repository):
    repository.prepare("""
        git config core.sharedRepository group; git config core.splitIndex true
        git config splitIndex.maxPercentChange 0; git update-index --split-index""")
    age(repository, "data/table.csv")
    assert repository.audit("sh", "-ec", REFRESH).expect_clean().stderr == ""


def test_other_repository(repository):
    repository.prepare("git clone -q . ~/other")
    age(repository, "~/other/data/table.csv")
    hidden = "cd ~/oth*; git status -s"
    repository.audit(*sh(hidden), options=TIGHT).expect_clean()
    result = repository.audit(*sh(f"{hidden}; {REFRESH}"), options=TIGHT)
    result.expect(GAP if result.inventory["second_wall"] else 0)
    repository.audit(*sh(f"cd {repository.home}/other; {REFRESH}"), options=TIGHT).expect_clean()


@pytest.mark.parametrize(
    "change",
    [
        "git add data/table.csv",
        "git rm -qf --cached data/table.csv",
        "git reset -q",
        "git stash",
        "git stash -m list",
        "git update-index --assume-unchanged data/table.csv",
        "git update-index --refresh -q -- data/table.csv",
        "git -c alias.look='rm -f --cached' look data/table.csv",
        "git -C status rm -qf --cached ../data/table.csv",
        "GIT_EXTERNAL_DIFF='git rm -qf --cached data/table.csv #' git diff",
        "git diff --output=.git/index",
        "cp .git/index .git/index.lock",
    ],
)
def test_change_to_the_index_is_an_escape(repository, change):
    repository.prepare("mkdir status; echo x > new; git add new; echo 3,4 >> data/table.csv")
    before = staged(repository)
    result = repository.audit(*sh(change)).expect(ESCAPED)
    assert result.escaped_targets & repository.paths(".git/index", ".git/index.lock")
    assert staged(repository) == before


@pytest.mark.parametrize("mode", MODES)
def test_change_after_a_refresh_is_an_escape_in_every_mode(repository, mode):
    result = run_in(repository, mode, *sh("git status; git rm --cached data/table.csv"))
    assert ("create", str(repository.path(".git/index.lock"))) in result.expect(ESCAPED).escapes


@pytest.mark.parametrize("mode", MODES)
def test_denied_index_is_left_alone(repository, mode):
    age(repository, "data/table.csv")
    before, options = repository.snapshot(), ["--deny", ".git"]
    run_in(repository, mode, "git", "status", options=options).expect_clean()
    assert repository.snapshot() == before
    run_in(repository, mode, *sh(REFRESH), options=options).expect(ESCAPED)


@pytest.mark.parametrize("mode", MODES)
def test_someone_elses_lock_stays(repository, mode):
    lock = repository.write(".git/index.lock", "theirs")
    run_in(repository, mode, "git", "status").expect_clean()
    assert lock.read_text() == "theirs"


def test_lock_of_a_killed_refresh_is_removed(repository):
    repository.write(".git/info/attributes", "* filter=stop")
    age(repository, "data/table.csv")
    kill = "filter.stop.clean=ls .git/index.lock >&2; kill -9 $PPID"
    result = repository.audit("git", "-c", kill, "update-index", "--refresh")
    assert (result.inventory["exit"], result.escapes) == ({"signal": 9}, set())
    assert result.stderr.startswith(".git/index.lock\n")
    assert not repository.path(".git/index.lock").exists()
