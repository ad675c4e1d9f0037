"""Names, lines and rerun lines for RSpec and minitest.

E2E_RUBY may name the directory of another Ruby's programs.
"""
import os
import re
from pathlib import Path

import pytest
from naming import assert_reruns_alone, blamed, marks, need
from world import sh

APP = """
    HOME = ENV.fetch("HOME")
    def home(name)
      "#{HOME}/by-#{name}"
    end
    def leave(name)
      File.write(home(name), "")
    rescue SystemCallError
      nil
    end
    class Worker
      def initialize
        @jobs, @done = Queue.new, Queue.new
        Thread.new { serve }
      end
      def serve
        while (name = @jobs.pop)
          leave(name)
          @done << name
        end
      end
      def ask(name)
        @jobs << name
        @done.pop
      end
    end
    """


@pytest.fixture
def ruby(user_world):
    need(user_world, "ruby", "rspec", "rake", "bundle", "make")
    user_world.write("lib/app.rb", APP)
    if other := os.environ.get("E2E_RUBY"):
        gems = Path("/usr/share/rubygems-integration/all/gems")
        libraries = *gems.glob("rspec*/lib"), *gems.glob("diff-lcs*/lib")
        user_world.env["RUBYLIB"] = ":".join(map(str, libraries))
        script = "#!/usr/bin/env ruby\nrequire 'rspec/core'\nRSpec::Core::Runner.invoke\n"
        rspec = user_world.write(user_world.base / "other/rspec", script, mode=0o755)
        user_world.env["PATH"] = f"{other}:{rspec.parent}:{user_world.env['PATH']}"
    return user_world


def source(result, name):
    found = marks(result)[name]["source"]
    return found["file"], found["line"], found["function"]


def line_of(world, file, text):
    lines = world.path(file).read_text().splitlines()
    (number,) = (n for n, line in enumerate(lines, 1) if text in line)
    return number


def assert_lines(world, result, file, *names):
    for name in names:
        assert source(result, name)[:2] == (file, line_of(world, file, f'"{name}"')), name


def test_lines(ruby):
    # The index of lines has one form for a method's start, and blocks for the rest.
    long_method = "".join(f'  File.write(home("long{n}"), x) rescue nil\n' for n in range(70))
    ruby.write("lib/é.rb", f"def long(x)\n{long_method}end\n")
    ruby.write("vendor/gem.rb", "def vendored(path)\n  File.write(path, '')\nend\n")
    ruby.write(
        "main.rb",
        """
        require "./lib/app"
        require "./lib/\\u00e9"
        require "./vendor/gem"
        require "fileutils"
        Dir.chdir("/")
        busy = Thread.new { loop { Thread.pass } }
        leave("helper")
        long("")
        vendored(home("vendored")) rescue nil
        FileUtils.touch(home("library")) rescue nil
        Thread.new { File.write(home("thread"), "") rescue nil }.join
        Fiber.new { File.write(home("fiber"), "") rescue nil }.resume
        eval("File.write(home(%q(eval)), '')") rescue "eval"
        Process.wait(fork { File.write(home("fork"), "") rescue nil })
        system("touch", home("child"))
        `sh -c 'touch #{home("grandchild")}'`
        busy.kill
        exec("touch", home("exec"))
        """,
    )
    result = ruby.audit("ruby", "main.rb")
    assert source(result, "helper") == ("lib/app.rb", 6, "leave")
    assert_lines(ruby, result, "lib/é.rb", *(f"long{n}" for n in range(70)))
    names = "vendored library thread fiber eval fork child grandchild exec"
    assert_lines(ruby, result, "main.rb", *names.split())
    assert set(blamed(result).values()) == {None}


def test_rspec(ruby):
    ruby.write(
        "spec/app_spec.rb",
        """
        require "app"
        leave("load")
        RSpec.shared_examples("a store") { |name| it("stores") { leave(name) } }
        RSpec.describe "App" do
          context "with hooks" do
            before(:all) { leave("before-all") }
            after(:all) { leave("after-all") }
            around { |example| leave("around-in"); example.run; leave("around-out") }
            before { leave("before") }
            after { leave("after") }
            it("runs") {}
          end
          it("is a twin") { leave("twin1") }
          it("is a twin") { leave("twin2") }
          it { leave("unnamed") }
          it_behaves_like "a store", "shared"
          it "clears ENV" do
            kept = ENV.to_h
            ENV.clear
            system("/usr/bin/touch", home("cleared"))
            ENV.replace(kept)
          end
          it("forks") { Process.wait(fork { leave("fork"); exit! }) }
          it "starts" do
            $gate, $worker = Queue.new, Worker.new
            $late = Thread.start { $gate.pop; leave("late"); Thread.new { leave("later") }.join }
            $fiber = Fiber.new { Fiber.yield; leave("fiber") }.tap(&:resume)
            $worker.ask("job1")
            $poller = Thread.new { sleep 0.001 until $released; leave("poller") }
            $jobs, $done = ["first-polled"], Queue.new
            Thread.new { loop { (name = $jobs.shift) ? $done << leave(name) : sleep(0.001) } }
            $done.pop
            Thread.new(home("frameless"), "", &File.method(:write)).join rescue nil
          end
          it "releases" do
            $gate << 1
            $late.join
            $fiber.resume
            $worker.ask("job2")
            $released = true
            $poller.join
            $jobs << "polled"
            $done.pop
          end
          context "with a server" do
            before(:all) do
              @worker, @gate = Worker.new, Queue.new
              @unowned = Thread.new { @gate.pop; leave("unowned") }
            end
            it("asks") { @worker.ask("job3"); @gate << 1; @unowned.join }
          end
          it "mocks" do
            allow(Thread).to receive(:handle_interrupt).and_raise("mocked")
            Thread.new { leave("mocked") }.join
          end
        end
        """,
    )
    result = ruby.audit("rspec")
    assert ", 0 failures" in result.stdout
    app = "spec/app_spec.rb > App "
    assert blamed(result) == {
        **dict.fromkeys(["load", "before-all", "after-all", "unowned", "polled"]),
        "first-polled": app + "starts",
        **dict.fromkeys(["around-in", "around-out", "before", "after"], app + "with hooks runs"),
        "twin1": "spec/app_spec.rb[1:2] > App is a twin",
        "twin2": "spec/app_spec.rb[1:3] > App is a twin",
        "unnamed": "spec/app_spec.rb[1:4] > App",
        "shared": app + "behaves like a store stores",
        "cleared": app + "clears ENV",
        "fork": app + "forks",
        **dict.fromkeys(["late", "later", "job1", "frameless", "poller"], app + "starts"),
        **dict.fromkeys(["fiber", "job2"], app + "releases"),
        "job3": app + "with a server asks",
        "mocked": app + "mocks",
    }
    assert_lines(ruby, result, "spec/app_spec.rb", "cleared", "frameless")
    assert marks(result)["twin2"]["test_scope"] == "spec/app_spec.rb[1:3]"


def test_minitest(ruby):
    ruby.write(
        "test/app_test.rb",
        """
        require "minitest/autorun"
        require "app"
        require "fiber" if RUBY_VERSION < "3.1"
        Minitest.after_run { leave("after-run") }
        class Hooks < Minitest::Test
          def run; leave("around-in"); super.tap { leave("around-out") }; end
          def setup; leave("setup"); end
          def teardown; leave("teardown"); end
          def test_it; end
        end
        class Outer < Minitest::Test
          def test_runs_another
            inner = Class.new(Minitest::Test) { def check; leave("inner"); end }
            inner.new(:check).run
            leave("outer")
          end
        end
        class Parallel < Minitest::Test
          parallelize_me!
          ARRIVED = []
          %w[a b].each do |name|
            define_method("test_#{name}") do
              ARRIVED << name
              sleep 0.001 until ARRIVED.size == 2
              leave("parallel-#{name}")
              Thread.new { leave("thread-#{name}") }.join
              system("touch", home("child-#{name}"))
            end
          end
        end
        class Turns < Minitest::Test
          def self.runnable_methods; []; end
          def first; Fiber.yield; leave("turn1"); end
          def second; Fiber.yield; leave("turn2"); end
        end
        fibers = %w[first second].map { |name| Fiber.new { Turns.new(name).run } }
        2.times { fibers.each(&:resume) }
        describe("Spec") { it("saves") { leave("spec1") } }
        describe("Spec") { it("saves") { leave("spec2") } }
        """,
    )
    ruby.env["MT_CPU"] = "2"
    result = ruby.audit("ruby", "-Ilib", "test/app_test.rb")
    app = "test/app_test.rb > "
    assert blamed(result) == {
        "after-run": None,
        **dict.fromkeys(["around-in", "around-out", "setup", "teardown"], app + "Hooks#test_it"),
        **dict.fromkeys(["inner", "outer"], app + "Outer#test_runs_another"),
        **{
            f"{how}-{name}": f"{app}Parallel#test_{name}"
            for how in ("parallel", "thread", "child")
            for name in "ab"
        },
        "turn1": app + "Turns#first",
        "turn2": app + "Turns#second",
        "spec1": app + "Spec#test_0001_saves",
        "spec2": "test/app_test.rb[2] > Spec#test_0001_saves",
    }


def test_reruns_behind_make_bundler_and_rake(ruby):
    ruby.write("Makefile", "test:\n\tcd part && bundle exec rake test && rspec -I../lib -r app\n")
    ruby.write("part/Gemfile", 'gem "rake"\ngem "minitest"\n')
    ruby.write(
        "part/Rakefile",
        """
        require "rake/testtask"
        Rake::TestTask.new { |task| task.libs << "../lib"; task.pattern = "test/*_test.rb" }
        """,
    )
    for name in "one", "two":
        ruby.write(
            f"part/test/{name}_test.rb",
            f"""
            require "minitest/autorun"
            require "app"
            describe "GET /a/b" do
              it("isn't [slow]") {{ system("ruby", "-e", "open(*ARGV)", home("{name}"), "w") }}
              it("is /a/ too") {{ leave("{name}-too") }}
            end
            """,
        )
    ruby.write("part/spec/a_spec.rb", 'describe("a") { %w[x xy].each { |n| it(n) { leave(n) } } }')
    result = ruby.audit("make")
    assert len(set(blamed(result).values())) == 6
    line = assert_reruns_alone(ruby, result, "two")
    assert re.search(r" env -C part \S*bundle exec ", line)
    assert " part rspec -I../lib -r app " in assert_reruns_alone(ruby, result, "x")


LOOK = """
    def look
      [ENV, *([Bundler.original_env] if defined?(Bundler.original_env))].each do |variables|
        p variables.to_a.select { |name, _| name =~ /RUBY|UNSCATHED_S/ }
      end
      p ARGV, $LOAD_PATH, $LOADED_FEATURES, $VERBOSE, Object.constants.sort, global_variables.sort
      p Thread.ancestors, Thread.current.keys, Dir.children("/proc/self/fd").size
      puts caller, Thread.new { caller }.value
    end
    """


def test_a_suite_cannot_tell(ruby):
    ruby.write("lib/look.rb", LOOK)
    ruby.write("lib/early.rb", 'p ENV["RUBYOPT"], $LOADED_FEATURES, $LOAD_PATH')
    ruby.write("Gemfile")
    ruby.prepare("ruby -rbundler/setup -e 1")
    ruby.write("spec/a_spec.rb", 'require "look"\ndescribe("a") { it("b") { look; Thread.new } }')
    ruby.write(
        "a_test.rb",
        """
        require "minitest/autorun"
        require "look"
        class A < Minitest::Test
          def test_fails; unused = look; Thread.start; end
          def test_ractor
            return unless defined?(Ractor)
            Warning[:experimental] = false
            ractor = Ractor.new { Thread.new { 1 }.value }
            p ractor.respond_to?(:value) ? ractor.value : ractor.take
          end
        end
        """,
    )
    script = """
        exec 2>&1
        rspec --backtrace
        RUBYOPT='-w -Ilib' MT_DEBUG=1 ruby -rearly a_test.rb --seed 1
        RUBYOPT= ruby --disable-gems -Ilib -rlook -e look
        RUBYOPT=w ruby -Ilib -rlook -e look
        ruby --disable=gems,rubyopt -Ilib -rlook -e look
        ruby -Ilib -rbundler/setup -rlook -e look
        """

    def timeless(result):
        return [line for line in result.stdout.splitlines() if not line.startswith("Finished in")]

    ruby.env["TMPDIR"] = str(ruby.base / "link")
    (ruby.base / "link").symlink_to(ruby.temp)
    audited = ruby.audit(*sh("unset TMPDIR TMP TEMP\n" + script)).expect_clean()
    bare = ruby.bare(*sh("unset TMPDIR TMP TEMP\n" + script))
    assert "1 example, 1 failure" in bare.stdout and "2 runs" in bare.stdout
    assert timeless(audited) == timeless(bare)


def test_no_thread_sees_warnings_turned_off(ruby):
    ruby.write(
        "a_test.rb",
        """
        require "minitest/autorun"
        class A < Minitest::Test
          def test_threads
            seen = []
            watcher = Thread.new { loop { seen |= [$VERBOSE]; Thread.pass } }
            500.times { Array.new(20) { Thread.new {} }.each(&:join) }
            watcher.kill
            assert_equal [true], seen
          end
        end
        """,
    )
    assert "syscall" not in ruby.audit("ruby", "-w", "a_test.rb").expect_clean().stderr


@pytest.mark.skipif("E2E_RUBY" in os.environ, reason="only the system's Ruby has these gems")
def test_a_healthy_suite_is_clean(ruby):
    ruby.write("Gemfile", 'gem "rspec"\ngem "simplecov"\n')
    ruby.write(
        "spec/a_spec.rb",
        """
        require "simplecov"
        SimpleCov.start
        require "app"
        RSpec.configure { |c| c.example_status_persistence_file_path = "spec/examples.txt" }
        RSpec.describe("a") { it("b") {} }
        """,
    )
    ruby.audit("bundle", "exec", "rspec").expect_clean()
    for made in "Gemfile.lock", "coverage/index.html", "spec/examples.txt":
        assert ruby.path(made).exists()


def test_an_unknown_version_gives_a_note(own_world):
    need(own_world, "cc")
    own_world.write(
        "ruby.c",
        """
        #include <stdio.h>
        const int ruby_api_version[] = {9, 1, 0};
        int main(int count, char **words) { fopen(words[1], "w"); }
        """,
    )
    own_world.prepare("cc -o out/ruby ruby.c")
    result = own_world.audit("out/ruby", own_world.home / "by-one")
    assert not marks(result)["one"].get("source")
    assert "Ruby 9.1" in result.stderr
