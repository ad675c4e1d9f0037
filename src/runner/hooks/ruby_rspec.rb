# frozen_string_literal: true

# An example is "FILE > DESCRIPTION". Where that would not tell it from another, FILE is its id.
DESCRIPTION_COUNTS = {} # by file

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

def example_fields(metadata)
  file, description = metadata.values_at(:rerun_file_path, :full_description)
  is_distinct = description_counts(file)[description] == 1 && !metadata[:description].empty?
  file = plain(file).delete_prefix("./")
  id = "#{file}[#{metadata[:scoped_id]}]"
  scope = id.start_with?("/") ? id : "#{START_DIRECTORY}#{id}"
  test_fields("rspec", is_distinct ? file : id, plain(description).rstrip, scope)
end
