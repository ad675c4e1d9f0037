# frozen_string_literal: true

# A test is "FILE > CLASS#METHOD". Specs of one name in one file are told apart as "FILE[2]".
LOADING = ["<top (required)>", "<main>"].freeze
TEST_FILE = %r{(_test|_spec|/(test|spec)_(?!helper)[^/]*)\.rb\z}.freeze
INSTANCE_VARIABLE = Kernel.instance_method(:instance_variable_get)
CLASS_OF = Kernel.instance_method(:class)

CLASS_FILES = {}.compare_by_identity
FILE_CLASSES = {}
NAMESAKES = {}.compare_by_identity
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

# Another test file may have opened the class again.
def file_of_test(test_class, name)
  method = test_class.instance_method(name)
  path = method.source_location&.first if method.owner.equal?(test_class)
  return CLASS_FILES[test_class] if !path || test_class.respond_to?(:desc)

  REAL_PATHS[path] = (COMPILED[path]&.absolute_path if path.b.match?(TEST_FILE)) unless REAL_PATHS.key?(path)
  REAL_PATHS[path] || CLASS_FILES[test_class]
end

def earlier_namesakes(test_class)
  NAMESAKES[test_class] ||= FILE_CLASSES.fetch(CLASS_FILES[test_class], [])
                                        .take_while { |other| !other.equal?(test_class) }
                                        .select { |other| other.name == test_class.name }
end

def minitest_fields(test)
  test_class = CLASS_OF.bind_call(test)
  name = INSTANCE_VARIABLE.bind_call(test, :@NAME).to_s
  title = "#{plain(test_class.to_s) if test_class.name}##{plain(name)}"
  file = file_of_test(test_class, name)
  return test_fields("minitest", nil, title, nil) unless file

  earlier = earlier_namesakes(test_class).count { |other| other.method_defined?(name) }
  test_fields("minitest", "#{short_path(file)}#{"[#{earlier + 1}]" if earlier > 0}", title, plain(file))
end
