# frozen_string_literal: true

# mutbox's code inside the tests. RUBYOPT loads it into every Ruby process that the test command starts.
# It requires no library, since that could make up for a missing require, or clash with the Gemfile.
module MutboxShim
  # A reason why this process cannot serve a mutant, which then takes a slower path.
  class Unswitchable < StandardError; end

  # The functions that tests often replace, as they were at the start.
  PID = Process.method(:pid)
  CLOCK = Process.method(:clock_gettime)
  STAT = File.method(:lstat)
  READ = File.method(:binread)
  NAME_OF = Module.instance_method(:name)

  class << self
    # A Cold or a Server. It is nil in a program that a test has started.
    attr_accessor :session

    # Runs a block without Ruby's warnings, on which a suite may raise.
    def quietly
      verbose = $VERBOSE
      $VERBOSE = nil
      yield
    ensure
      $VERBOSE = verbose
    end
  end
end

require_relative 'mutbox_shim/project'
require_relative 'mutbox_shim/channel'
require_relative 'mutbox_shim/only_tests' if ENV.key?('MUTBOX_ROOT')

if ENV.key?('MUTBOX_TRACE')
  require_relative 'mutbox_shim/offspring'
  MutboxShim::Offspring.report
elsif ENV.key?('MUTBOX_ROOT') && (channel = MutboxShim::Channel.open)
  require_relative 'mutbox_shim/cold'
  require_relative 'mutbox_shim/server' if ENV.key?('MUTBOX_SERVE')
  MutboxShim.session = (ENV.key?('MUTBOX_SERVE') ? MutboxShim::Server : MutboxShim::Cold).new(channel)
end

if MutboxShim.session
  require_relative 'mutbox_shim/for_rspec'
  require_relative 'mutbox_shim/for_minitest'
  require_relative 'mutbox_shim/for_rails'
  TracePoint.new(:class) do |opened|
    name = MutboxShim::NAME_OF.bind(opened.self).call
    MutboxShim::ForRSpec.hook(name, opened.self)
    MutboxShim::ForMinitest.hook(name, opened.self)
    MutboxShim::ForRails.hook(name, opened.self, opened.path)
  end.enable
  # The command's own -r options come before those of RUBYOPT.
  MutboxShim::ForMinitest.hook('Minitest::CompositeReporter', Minitest::CompositeReporter) if defined?(Minitest::CompositeReporter)
end
