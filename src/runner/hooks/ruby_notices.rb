# frozen_string_literal: true

# Keeps each thread's notice up to date. The tracer reads a thread's own frames from outside.
# A TracePoint on one method tells when a test runs. Unlike a wrapper, it is in no backtrace.
extend self

NOTICE_DESCRIPTOR = 0x7ffffff5
NOTICE_SIZE = 4096
READV = {"x86_64" => 19, "aarch64" => 65}.fetch(RUBY_PLATFORM[/\w+/])
NO_TEST = "test=\x1f"
START_DIRECTORY = File.join(Dir.pwd, "").b
# With this, the other threads move from one of the system's to another.
ONLY_MAIN_STAYS = ENV["RUBY_MN_THREADS"].to_i != 0

# A test may put mocks in their places.
CURRENT_THREAD = Thread.method(:current)
MAIN_THREAD = Thread.method(:main)
HANDLE_INTERRUPT = Thread.method(:handle_interrupt)
PASS = Thread.method(:pass)
SYSCALL = Kernel.method(:syscall)
NO_INTERRUPTS = {Object => :never}.freeze

# One test as it runs. `text` holds its fields, and `depth` counts the methods that it is in.
class Run
  attr_accessor :text, :fiber, :depth

  def initialize(text, fiber)
    @text = text
    @fiber = fiber
    @depth = 1
  end
end

class Notice
  # `owner` is the Run that started the thread, and `runs` has those that the thread itself is in.
  attr_accessor :owner, :is_placed, :is_runner, :interleaves, :block, :last_seen
  attr_reader :memory, :text, :runs

  def initialize(memory)
    @memory = memory
    @runs = {}.compare_by_identity
    @is_placed = @owner = @is_runner = @interleaves = @block = @last_seen = nil
    say(NO_TEST)
  end

  # Bytes replace as many bytes, so the string stays where it is.
  def say(text)
    @text = text.bytesize < NOTICE_SIZE ? text : NO_TEST
    @memory[0, @text.bytesize + 1] = "#{@text}\0"
  end

  # Cuts a test's fields short after "test=", which costs far less than `say`.
  def say_no_test
    @text = NO_TEST
    @memory.setbyte(5, 0x1f)
    @memory.setbyte(6, 0)
  end
end

NOTICES = {}.compare_by_identity # by thread
SPARE_MEMORY = [] # it is kept, so that the tracer never reads freed memory

def notice_of(thread)
  NOTICES[thread] ||= Notice.new(SPARE_MEMORY.pop || "\0".b * NOTICE_SIZE)
end

def forget_dead_threads
  NOTICES.keys.each do |thread|
    notice = NOTICES.delete(thread) unless thread.alive?
    SPARE_MEMORY << notice.memory if notice
  end
end

def in_main_thread?
  CURRENT_THREAD.call.equal?(MAIN_THREAD.call)
end

# `syscall` warns if $VERBOSE is set, and then asks for its number. Setting $VERBOSE again at that
# point leaves no moment for another thread to see it unset.
class VerboseRestorer
  def initialize
    @was_verbose = $VERBOSE
  end

  def to_int
    $VERBOSE = true if @was_verbose
    @was_verbose = false
    READV
  end
end

# Returns whether a test started the process.
def place(notice)
  notice.is_placed = true
  return false if ONLY_MAIN_STAYS && !in_main_thread?

  buffers = [notice.memory, NOTICE_SIZE, "\0", 1].pack("PQPQ")
  address = [buffers].pack("P").unpack1("Q")
  number = VerboseRestorer.new
  begin
    $VERBOSE = false if $VERBOSE
    SYSCALL.call(number, NOTICE_DESCRIPTOR, address, 2) == 1
  ensure
    number.to_int
  end
end

def own_notice
  notice = notice_of(CURRENT_THREAD.call)
  place(notice) unless notice.is_placed
  notice
end

def plain(text)
  text = text.b unless text.ascii_only?
  text.include?("\x1f") || text.include?("\0") ? text.tr("\0\x1f", "?") : text
end

def short_path(path)
  plain(path).b.delete_prefix(START_DIRECTORY)
end

# An error costs only a name. One that another thread raises in this one must not be taken for it.
def trace(*events, target: nil)
  point = TracePoint.new(*events) do |happening|
    HANDLE_INTERRUPT.call(NO_INTERRUPTS) do
      yield happening
    rescue StandardError
      nil
    end
  end
  target ? point.enable(target: target) : point.enable
  point
end

def methods_in(code, name, found = [])
  code.each_child { |child| child.label == name ? found << child : methods_in(child, name, found) }
  found
end

# Ruby 2.7 has this only if the suite has loaded it.
def current_fiber
  Fiber.current if defined?(Fiber.current)
end

def announce(notice, run)
  return notice.say(NO_TEST) unless run

  notice.say(ONLY_MAIN_STAYS || notice.interleaves ? run.text : "#{run.text}runs\x1f")
end

def run_in(notice, fiber)
  notice.runs.values.find { |run| run.fiber.equal?(fiber) }
end

# This costs time at each switch, so it waits until tests take turns in one thread.
def follow_fibers(notice)
  notice.interleaves = true
  @fiber_switches ||= trace(:fiber_switch) do
    own = NOTICES[CURRENT_THREAD.call]
    announce(own, run_in(own, current_fiber)) if own&.interleaves
  end
end

# A runner that a test runs names nothing.
def inside_test?(notice, fiber)
  return notice.owner && notice.owner.depth > 0 if notice.runs.empty?

  !run_in(notice, fiber).nil?
end

def begin_test(test)
  notice = own_notice
  return notice.runs[test].depth += 1 if notice.runs.key?(test)

  fiber = current_fiber
  return if inside_test?(notice, fiber)

  review_threads if @needs_review
  run = Run.new(yield(test), fiber)
  follow_fibers(notice) unless notice.runs.empty?
  notice.runs[test] = run
  notice.is_runner = true
  announce(notice, run)
end

def end_test(test)
  notice = own_notice
  run = notice.runs[test]
  return unless run && (run.depth -= 1) == 0

  run.fiber = nil
  notice.runs.delete(test)
  notice.interleaves = false if notice.runs.empty?
  notice.say_no_test
  review_threads unless OTHER_THREADS.empty?
end

# The method runs one test, which is its receiver. The block gives that test's fields.
def follow_tests(method, &fields)
  trace(:call, :return, target: method) do |point|
    point.event == :call ? begin_test(point.self, &fields) : end_test(point.self)
  end
end

def start
  @needs_review = @fiber_switches = @names_tests = nil
  notice = notice_of(CURRENT_THREAD.call)
  @names_tests = !place(notice)
  notice.say("") unless @names_tests
  follow_threads if @names_tests
end

def follow_runner(code)
  return unless @names_tests

  code.path.end_with?("/example.rb") ? follow_rspec(code) : follow_minitest(code)
end
