# frozen_string_literal: true

# An example is "FILE > DESCRIPTION". Where that would not tell it from another, FILE is its id.
DESCRIPTION_COUNTS = {} # by file
SPEC_PATHS = {}

def follow_rspec(code)
  # It holds the example's hooks, but not the reporters.
  methods_in(code, "with_around_and_singleton_context_hooks").each do |method|
    follow_tests(method) { |example| example_fields(example.metadata) }
  end
end

def count_descriptions(groups)
  groups.each do |group|
    group.examples.each do |example|
      counts = DESCRIPTION_COUNTS[example.metadata[:rerun_file_path]] ||= Hash.new(0)
      counts[example.metadata[:full_description]] += 1
    end
    count_descriptions(group.children)
  end
end

def description_counts(file)
  unless DESCRIPTION_COUNTS.key?(file)
    DESCRIPTION_COUNTS.clear
    count_descriptions(::RSpec.world.example_groups)
  end
  DESCRIPTION_COUNTS[file] ||= Hash.new(0)
end

# As the name has it, and in full.
def spec_paths(file)
  SPEC_PATHS[file] ||= begin
    short = plain(file).delete_prefix("./")
    [short, short.start_with?("/") ? short : "#{START_DIRECTORY}#{short}"]
  end
end

def example_fields(metadata)
  file = metadata[:rerun_file_path]
  description = metadata[:full_description]
  is_distinct = description_counts(file)[description] == 1 && !metadata[:description].empty?
  description = description.b.rstrip unless is_distinct
  short, full = spec_paths(file)
  id = "[#{metadata[:scoped_id]}]"
  "test=#{short}#{id unless is_distinct} > #{plain(description)}\x1f" \
    "runner=rspec\x1fscope=#{full}#{id}\x1f"
end
