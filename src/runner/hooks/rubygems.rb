# Ruby requires this name before any code of the user's, even Bundler's setup, which copies ENV.
load File.expand_path("../ruby_start.rb", __FILE__)
require "rubygems"
