"""A JVM may attach to another of the run, but to none outside. Each test has a /tmp of its own."""
import arming
import pytest
from arming import pretend_host, run, with_own_shared_temp
from naming import need
from world import ESCAPED, sh

JAVA = "java -XX:TieredStopAtLevel=1"
SOURCE = """
    import com.sun.tools.attach.VirtualMachine;

    class Main {
        public static void main(String[] arguments) throws Exception {
            if (arguments.length == 0) {
                System.out.println("up");
                Thread.sleep(90000);
            }
            String pid = "" + ProcessHandle.current().pid();
            System.out.println(VirtualMachine.attach(pid).getSystemProperties().get("name"));
        }
    }
"""


def prepare(world):
    need(world, "java", "javac", "jcmd")
    world.write("Main.java", SOURCE)
    world.prepare("javac -J-XX:-UsePerfData Main.java")


def start_idle(name):
    """The JVM's working directory is the home, where nothing may be written."""
    return f"""
        mkfifo $TMPDIR/up; classes=$PWD
        (cd ~; exec {JAVA} -Dname={name} -cp $classes Main > $TMPDIR/up) &
        read up < $TMPDIR/up
    """


@pytest.mark.parametrize(
    "mode, shadow, options",
    [("audit", "overlay", ["--strict-temp"]), ("arm", "overlay", []), ("arm", "redirect", [])],
    ids=["audit", "overlay", "redirect"],
)
def test_attaching_within_the_run_is_clean(user_world, monkeypatch, mode, shadow, options):
    world = user_world
    monkeypatch.setattr(arming, "SHADOW", shadow)
    prepare(world)
    script = f"""set -e
        {start_idle("child")}
        jcmd $! VM.system_properties | grep ^name=; kill $!; wait
        {JAVA} -Djdk.attach.allowAttachSelf -Dname=self Main attach
    """
    before = world.snapshot()
    host = pretend_host(world, with_own_shared_temp(world))
    result = run(world, mode, *sh(script), within=host, options=["--check", *options])
    assert result.expect_clean().stdout == "name=child\nself\n"
    assert world.snapshot() == before


def test_attaching_to_a_jvm_outside_is_an_escape(user_world):
    world = user_world
    prepare(world)
    before = with_own_shared_temp(world) + start_idle("outside") + "export OUTSIDE=$!; echo $!"
    host = pretend_host(world, before, after="kill $OUTSIDE; wait")
    script = "jcmd -J-Dsun.tools.attach.attachTimeout=1 $OUTSIDE VM.system_properties"
    result = run(world, "audit", *sh(f"{script}; rm -f /tmp/.java_pid$OUTSIDE"), within=host)
    pid = result.stdout.split()[0]
    assert result.expect(ESCAPED).escapes == {
        ("signal", f"pid:{pid}"), ("delete", f"/tmp/.java_pid{pid}")}
    assert "name=outside" not in result.stdout
