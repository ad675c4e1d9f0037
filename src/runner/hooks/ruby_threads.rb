# frozen_string_literal: true

# A thread is its creator's, until it turns out to wait for work. Then its notice is emptied, so
# that it gets the test that is running. Where it could be either, it gets no test.
WAITS_FOR_WORK = %w[pop deq shift accept sysaccept __accept select].freeze
MAY_WAIT_FOR_WORK = %w[wait wait_readable stop gets readline read readpartial sysread recv].freeze
DEEPEST_REVIEW = 64
DEEPEST_CREATOR = 32
MOST_FRAMES = 4
MOST_PASSES = 100
LIBRARY = %r{\A<|/gems/|/lib/ruby/}.freeze
SHARED = ""

OTHER_THREADS = {}.compare_by_identity # the notices of those that run no tests
CREATORS = {}.compare_by_identity # the threads that are starting one now

# No event tells who starts a thread, so these get a body that a TracePoint can follow. It is plain
# `def`, which other Ractors can call too. An error gets the backtrace that it would have had.
def wrap_starter(holder, name)
  holder.alias_method("__plain_#{name}", name)
  holder.class_eval(<<~RUBY, "<internal:unscathed>")
    private :__plain_#{name}
    def #{name}(*arguments, &block)
      begin
        return __plain_#{name}(*arguments, &block)
      rescue ThreadError, ArgumentError => error
        label = error.backtrace[0][/:in .*/]
      end
      outer = Kernel.caller(1)
      error.set_backtrace([outer[0].sub(/:in .*/) { label }, *outer]) if outer[0]
      Kernel.raise error
    end
    ruby2_keywords :#{name}
  RUBY
  trace(:call, :return, target: holder.instance_method(name)) { |point| follow_starter(point) }
end

def follow_starter(point)
  return CREATORS[CURRENT_THREAD.call] = true if point.event == :call

  begin
    adopt(point.return_value, point.binding.local_variable_get(:block)) if point.return_value
  ensure
    CREATORS.delete(CURRENT_THREAD.call)
  end
end

# The creator's time can run out before it has named the new thread.
def await_creator
  MOST_PASSES.times do
    break if OTHER_THREADS.key?(CURRENT_THREAD.call) || CREATORS.keys.none?(&:alive?)

    PASS.call
  end
end

def follow_threads
  @sweep_size = 0
  trace(:thread_begin) do
    await_creator
    own_notice
  end
  verbose = $VERBOSE
  begin
    $VERBOSE = nil
    wrap_starter(Thread, :initialize)
    %i[start fork].each { |name| wrap_starter(Thread.singleton_class, name) }
  ensure
    $VERBOSE = verbose
  end
end

def creator_frames
  frames = caller_locations(1, DEEPEST_CREATOR).reject { |frame| frame.path.b.match?(LIBRARY) }
  frames.first(MOST_FRAMES).map do |frame|
    "file=#{plain(frame.absolute_path || frame.path)}\x1fline=#{frame.lineno}\x1f" \
      "function=#{plain(frame.label)}\x1f"
  end.join
end

# The test that a thread is working for now.
def run_of(notice)
  return run_in(notice, current_fiber) if notice.interleaves
  return notice.runs.values[0] || notice.owner unless notice.text.equal?(SHARED)

  runs = NOTICES.values.flat_map { |other| other.runs.values }
  runs[0] if runs.size == 1
end

def adopt(thread, block)
  sweep_threads if NOTICES.size > @sweep_size
  notice = notice_of(thread)
  return if notice.is_runner || block.source_location&.first&.end_with?("/minitest/parallel.rb")

  run = run_of(own_notice)
  OTHER_THREADS[thread] = notice
  # Tests that run side by side can share a worker before any of them has ended.
  return notice.say(SHARED) if (!run || !in_main_thread?) && worker_block?(block)

  @needs_review = true unless run
  notice.owner = run
  notice.block = block
  notice.say("#{run ? run.text : NO_TEST}#{creator_frames}")
end

def sweep_threads
  OTHER_THREADS.keys.each { |thread| OTHER_THREADS.delete(thread) unless thread.alive? }
  forget_dead_threads
  @sweep_size = 2 * NOTICES.size + 16
end

def review_threads
  @needs_review = false
  OTHER_THREADS.to_a.each do |thread, notice|
    next OTHER_THREADS.delete(thread) if notice.is_runner || !thread.alive?

    seen = [thread.status, *thread.backtrace_locations(0, 3)&.map(&:lineno)]
    review(thread, notice) unless seen == notice.last_seen
    notice.last_seen = seen
    notice.block = nil
  end
end

def review(thread, notice)
  frames = thread.backtrace_locations(0, DEEPEST_REVIEW) || []
  if frames.empty?
    release(notice, SHARED) if worker_block?(notice.block)
    return
  end
  loops = loops_around(frames)
  calls = thread.status == "sleep" && !loops.empty? ? frames.first(2).map(&:base_label) : []
  if WAITS_FOR_WORK.include?(calls[0])
    release(notice, SHARED)
  elsif loops.any? || !(calls & MAY_WAIT_FOR_WORK).empty? || notice.text.equal?(SHARED)
    release(notice, NO_TEST) # it may still have work from a test that has ended
    @needs_review = true
  end
end

def release(notice, text)
  notice.owner = nil
  notice.say(text)
end
