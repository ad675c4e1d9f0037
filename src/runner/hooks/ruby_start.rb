# Removes every sign of RUBYOPT's additions, and waits for a runner. Any Ruby can parse this.
# It is loaded twice unless RubyGems is disabled.
directory = File.dirname(__FILE__)
$LOAD_PATH.reject! { |path| path.to_s.b == directory.b }
saved = ENV.delete("UNSCATHED_SAVED")
if saved
  ENV["RUBYOPT"] = saved.include?("=") ? saved.byteslice("RUBYOPT=".size..-1) : nil

  begin
    is_listed = true
    is_library = lambda do |path|
      prefix = RbConfig::CONFIG["rubylibprefix"] if defined?(RbConfig::CONFIG)
      prefix && path.start_with?(prefix + "/") && $LOADED_FEATURES.last != __FILE__
    end
    # They are read now, since the process may be unable to later.
    sources = %w[notices loops threads rspec minitest].map do |part|
      File.binread(File.join(directory, "ruby_#{part}.rb"))
    end
    runner_files = ["/rspec/core/example.rb", "/minitest.rb", "/minitest/test.rb"]
    compiled = {}
    naming = nil

    TracePoint.new(:script_compiled) do |point|
      begin
        code = point.instruction_sequence
        # Ruby lists a file only once it has run, and this one last. Each change makes it index
        # the list again, so that waits while its own libraries load.
        if is_listed && !is_library.call(code.path)
          $LOADED_FEATURES.delete(File.join(directory, "rubygems.rb"))
          is_listed = !$LOADED_FEATURES.delete(__FILE__)
        end
        next if point.eval_script
        compiled[code.path] = code
        next unless code.path.end_with?(*runner_files)
        unless naming
          naming = Module.new
          naming.const_set(:COMPILED, compiled)
          sources.each { |source| naming.module_eval(source, "<internal:unscathed>") }
          naming.start
        end
        naming.follow_runner(code)
      rescue StandardError, ScriptError
        nil
      end
    end.enable
  rescue StandardError
    nil
  end
end
