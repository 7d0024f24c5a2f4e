# frozen_string_literal: true

require_relative 'baseline'
require_relative 'calls'
require_relative 'exposure'
require_relative 'forking'
require_relative 'loader'
require_relative 'steps'
require_relative 'switch'

module MutboxShim
  # The session of a process that forks for each request.
  #
  # A warm server forks once the tests are loaded, and its children redefine methods. A fresh server forks just before
  # the first target loads, and its children find the mutant in its file. An early one is a fresh server that forks
  # before any file of the project, for a suite whose start does not survive a fork.
  class Server < Cold
    LAUNCHER = %r{(\A|/)(rake|bundler?)[\d.]*\z}.freeze
    TEST_FILE = %r{/(test|spec)/(.*/)?(test_[^/]*|[^/]*_(test|spec))\.rb\z}.freeze

    def initialize(channel)
      super
      @role = ENV.fetch('MUTBOX_SERVE').to_sym
      @forking = Forking.new
      @calls = (Calls.new if ENV.key?('MUTBOX_CALLS'))
      @loader = Loader.new(keep_targets: @role == :warm, calls: @calls) { |path| before_load(path) }
      @state = State.new(@loader)
      @switch = Switch.new(@calls) if @role == :warm
      @baseline = Baseline.new(@loader) if ENV.key?('MUTBOX_TRACE_FILE')
      @in_launcher = ENV.key?('MUTBOX_IN_LAUNCHER')
      @settled = @served = @request = @framework = nil
      at_exit { last_words($!) } # rubocop:disable Style/SpecialGlobalVars
    end

    def run(adapter, &suite)
      serve(adapter) unless @served
      @recorder.name_runner(@framework)
      @recorder.credit = credit
      Steps.new(@channel, @recorder, @request, adapter).run(switch: @switch, state: @state, partial: @loader.partial?, &suite)
    rescue Unswitchable => e
      give_up(e.message)
    end

    private

    def begin_run(framework)
      @framework = framework
    end

    # Rake and Bundler only start the process that runs the tests, unless a task loads those itself.
    def before_load(path)
      return @recorder&.allow_for_loading if @served
      return unless Project.own?(path)
      return @baseline&.pass_over(path) if only_launching? && !path.match?(TEST_FILE)

      settle
      serve(nil) if @role == :early || (@role == :fresh && Project.target(path))
    end

    def only_launching?
      !@settled && !@in_launcher && $PROGRAM_NAME.match?(LAUNCHER)
    end

    # From here on this process is the server, and none that it starts may take itself for one.
    def settle
      return if @settled

      @settled = true
      ENV.delete('MUTBOX_SERVE')
      @channel.hide
      @forking.take_socket
      @preload, @precompile, @optional = %w[PRELOAD PRECOMPILE OPTIONAL].map { |name| Project.list("MUTBOX_#{name}") }
      # Bundler may not have chosen the gems yet.
      @preload = [] if @in_launcher && @role != :warm && defined?(::Bundler)
      exposure = Exposure.new(@calls) if @baseline || @calls
      @baseline&.settle(exposure)
    end

    # Returns in each child, with its request in force.
    def serve(adapter)
      settle
      @served = true
      obstacle = prepare(adapter)
      @calls&.serve
      @request = parse(@forking.fork_per_request)
      @channel.claim
      @channel.step(@request[:load_budget])
      @recorder = Recorder.new(@channel, @request, @calls)
      @calls&.report_to(@channel, exact: @request[:trace])
      give_up(obstacle) if obstacle
      begin_request
    end

    # Does what all children would do, and returns why they cannot serve, if they cannot.
    def prepare(adapter)
      before = Project.loaded_targets
      @loader.preload(@preload)
      @loader.precompile(@precompile)
      @baseline&.before_fork
      if @switch
        @switch.survey { |reason| give_up(reason) }
        @state.snapshot
        adapter.tests
      elsif Project.loaded_targets != before
        return 'a library loads the project'
      end
      @forking.obstacle
    end

    # The host writes JSON that is also a Ruby literal.
    def parse(line)
      TOPLEVEL_BINDING.dup.eval(line.force_encoding('UTF-8'), __FILE__, __LINE__)
    end

    def begin_request
      @loader.leave_out(@optional - @request[:files].map { |path| Project.absolute(path) }) if @request[:files]
      @tracer = (Tracer.new(@request[:watch]) if @request[:trace] || @request[:watch])
      @baseline&.start(@tracer, @state) if @request[:describe]
      @loader.trace(@tracer) if @tracer
    end

    def credit
      return Reach.new(@channel, @tracer, @request[:watch]) if @request[:watch]

      Coverage.new(@channel, @tracer, @state, (@baseline if @request[:describe])) if @tracer
    end

    def give_up(reason)
      @channel.event('unswitchable', reason)
      @channel.leave(0)
    end

    # This runs after all other at_exit hooks.
    def last_words(error)
      return unless @channel.owned?

      @recorder.fault(error) if error && !error.is_a?(SystemExit) && !error.is_a?(SignalException)
      @recorder.credit&.close
      # PTY starts its programs past all hooks.
      @calls&.share(Calls::UNSEEN) if @request[:describe] && (@loader.missed_code? || defined?(::PTY))
    end
  end
end
