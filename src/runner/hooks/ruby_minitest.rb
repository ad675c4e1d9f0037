# frozen_string_literal: true

# A test is "FILE > CLASS#METHOD". Specs of one name in one file are told apart as "FILE[2]".
LOADING = ["<top (required)>", "<main>"].freeze
TEST_FILE = %r{(_test|_spec|/(test|spec)_(?!helper)[^/]*)\.rb\z}.freeze
INSTANCE_VARIABLE = Kernel.instance_method(:instance_variable_get)
CLASS_OF = Kernel.instance_method(:class)

CLASS_FILES = {}.compare_by_identity
FILE_CLASSES = {}
CLASS_FACTS = {}.compare_by_identity
REAL_PATHS = {} # of the test files, by the path that they were loaded by
FOLLOWED_METHODS = {}.compare_by_identity

def follow_minitest(code)
  if code.path.end_with?("/minitest.rb")
    methods_in(code, "inherited").each do |method|
      trace(:call, target: method) do |point|
        note_class(point.binding.local_variable_get(point.parameters[0][1]))
      end
    end
  else
    methods_in(code, "run").each { |method| follow_run(method, method) }
    # A class may have a `run` of its own around that one, as its way to an `around` hook.
    methods_in(code, "runnable_methods").each do |method|
      trace(:call, target: method) do |point|
        run = point.self.instance_method(:run)
        follow_run(run, RubyVM::InstructionSequence.of(run))
      end
    end
  end
end

def follow_run(method, code)
  FOLLOWED_METHODS[code] ||= follow_tests(method) { |test| minitest_fields(test) }
end

# A class belongs to the file that is being loaded, even if a helper makes it.
def note_class(test_class)
  file = caller_locations.find { |frame| LOADING.include?(frame.label) }&.absolute_path
  return unless file&.start_with?("/")

  CLASS_FILES[test_class] = file
  (FILE_CLASSES[file] ||= []) << test_class
end

# The file of a method that another test file has added to the class, or nil.
def reopening_file(test_class, name)
  method = test_class.instance_method(name)
  path = method.source_location&.first if method.owner.equal?(test_class)
  REAL_PATHS.fetch(path) do
    REAL_PATHS[path] = (COMPILED[path]&.absolute_path if path&.b&.match?(TEST_FILE))
  end
end

# The fields before and after a method's name.
def fields_around(test_class, file, earlier)
  title = "#{plain(test_class.to_s) if test_class.name}#"
  return ["test=#{title}", "\x1frunner=minitest\x1f"] unless file

  ["test=#{short_path(file)}#{"[#{earlier + 1}]" if earlier > 0} > #{title}",
   "\x1frunner=minitest\x1fscope=#{plain(file)}\x1f"]
end

# What holds for most of a class's tests.
class ClassFacts
  attr_accessor :file, :is_spec, :namesakes, :fields
end

def facts_of(test_class)
  CLASS_FACTS[test_class] ||= ClassFacts.new.tap do |facts|
    facts.file = CLASS_FILES[test_class]
    facts.is_spec = test_class.respond_to?(:desc)
    earlier = FILE_CLASSES.fetch(facts.file, []).take_while { |other| !other.equal?(test_class) }
    facts.namesakes = earlier.select { |other| other.name == test_class.name }
    facts.fields = fields_around(test_class, facts.file, 0)
  end
end

def minitest_fields(test)
  test_class = CLASS_OF.bind_call(test)
  name = INSTANCE_VARIABLE.bind_call(test, :@NAME).to_s
  facts = facts_of(test_class)
  file = (reopening_file(test_class, name) unless facts.is_spec) || facts.file
  earlier = facts.namesakes.count { |other| other.method_defined?(name) }
  is_usual = file == facts.file && earlier == 0
  before, after = is_usual ? facts.fields : fields_around(test_class, file, earlier)
  "#{before}#{plain(name)}#{after}"
end
