# frozen_string_literal: true

# Finds the loops in compiled code. A thread that waits in a loop serves anyone, and one that waits
# once is only held up.
TAKE_WORK = %i[pop deq shift accept sysaccept].freeze
REPEAT_BLOCK = %i[loop times].freeze
JUMPS = %i[jump branchif branchunless branchnil].freeze
LISTING = "YARVInstructionSequence/SimpleDataFormat"
LISTING_LABEL = 5
LISTING_BODY = 13

# `lines` says for each place in a loop whether the loop takes work, and `workers` has the names of
# the methods with such a loop.
class Loops
  attr_reader :lines, :workers

  # A line may hold several blocks, one in another.
  def self.place(label, line)
    [label[/\Ablock (\(\d+ levels\) )?in /], line]
  end

  def initialize(code)
    @lines = {}
    @workers = []
    @calls = code ? read(code.to_a, false) : []
  end

  def leads_to_work?(loops_of_file)
    @lines.value?(true) || !(@calls & loops_of_file.workers).empty?
  end

  private

  # Returns the names of the methods that a listing calls.
  def read(listing, is_repeated)
    steps = []
    labels = {}
    line = nil
    listing[LISTING_BODY].each do |item|
      line = item if item.is_a?(Integer)
      labels[item] = steps.size if item.is_a?(Symbol)
      next unless item.is_a?(Array)

      steps << [line, calls_in(item)]
      add(listing, steps.drop(labels[item[1]])) if JUMPS.include?(item[0]) && labels[item[1]]
    end
    add(listing, steps) if is_repeated
    steps.flat_map(&:last)
  end

  def calls_in(instruction)
    called = instruction[1][:mid] if instruction[1].is_a?(Hash)
    inner = instruction.select { |operand| operand.is_a?(Array) && LISTING == operand[0] }
    [*called, *inner.flat_map { |listing| read(listing, REPEAT_BLOCK.include?(called)) }]
  end

  def add(listing, steps)
    label = listing[LISTING_LABEL]
    takes_work = !(steps.flat_map(&:last) & TAKE_WORK).empty?
    steps.each { |line, _| @lines[Loops.place(label, line)] ||= takes_work }
    @workers << label[/\S+\z/].to_sym if takes_work
  end
end

LOOPS = {} # by path

def loops_in(path)
  LOOPS[path] ||= Loops.new(COMPILED[path])
end

# For each of the frames that is in a loop, whether that takes work.
def loops_around(frames)
  frames.map { |frame| loops_in(frame.path).lines[Loops.place(frame.label, frame.lineno)] }.compact
end

# For a thread that has no frames yet.
def worker_block?(block)
  code = block && RubyVM::InstructionSequence.of(block)
  code && Loops.new(code).leads_to_work?(loops_in(code.path))
end
