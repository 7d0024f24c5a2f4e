# frozen_string_literal: true

module MutboxShim
  # A test of either framework. Its ID is the same in every process, and has no white space.
  Test = Struct.new(:id, :name, :file) do
    def self.of(path, key, name)
      file = Project.relative(Project.real(path))
      new("#{file}#{key}".b.gsub(/[^!-$&-~]/n) { |byte| format('%%%02X', byte.ord) }.force_encoding('UTF-8'), name, file)
    end
  end

  # Sets the tests' budgets and reports how each went. An adapter tells it what its framework does.
  class Recorder
    MAX_TEXT = 1000
    NO_LIMIT = [0, 0].freeze

    # An assertion's lines belong together. Any other error goes on with an excerpt of the source, or with a backtrace.
    def self.reason(error)
      # A NameError's own message searches for similar names, and parses the source again.
      text = error.is_a?(NameError) ? Exception.instance_method(:to_s).bind(error).call : error&.message
      text = text.to_s.dup.force_encoding('UTF-8').scrub[0, 4 * MAX_TEXT]
      return text.split.join(' ') if error.nil? || error.class.name.to_s.start_with?('RSpec::', 'Minitest::')

      "#{error.class}: #{text.strip.lines.first}".strip
    rescue StandardError, SystemStackError
      error.class.to_s # a mutant has made it unprintable
    end

    # credit, if set, is told when tests and their groups start and end. While lingering, a failure does not end the process.
    attr_accessor :credit, :lingering
    # The IDs of the tests that have failed, the latest last. A failure outside any test has an empty one.
    attr_reader :failures

    # The log of calls, or nil.
    attr_reader :calls

    def initialize(channel, request, calls = nil)
      @calls = calls
      @channel = channel
      @request = request
      @between = request[:load_budget] || NO_LIMIT
      @failures = []
      @credit = @lingering = @test = @warmed_up = nil
    end

    def name_runner(framework)
      @channel.event('runner', "ruby #{RUBY_VERSION}, #{framework}")
    end

    def start(test, fixtures = nil)
      @test = test
      @credit&.start(fixtures)
      if @request[:describe]
        name = test.name[0, MAX_TEXT]
        @channel.event('test', { id: test.id, name: name, file: test.file, function: "#{test.file}::#{name}" })
        @started = now
      end
      @channel.line("start #{test.id}", budget)
      @calls&.start_test
    end

    # The block gives the reason for a failure or a skip.
    def finish(status)
      return unless @test

      @calls&.end_test(@test.id)
      times = @request[:describe] ? timing : ''
      note_failure(@test.id, yield) if status == :failed
      @channel.event('skip', { test: @test.id, message: yield.to_s[0, MAX_TEXT] }) if status == :skipped && @request[:describe]
      @channel.count_test
      @channel.line("end #{@test.id} #{status}#{times}", @between)
      @credit&.finish(@test)
      @test = nil
    end

    # Something outside the tests has failed, such as a hook or the loading of a file.
    def fault(error)
      note_failure('', "#{error.class}: #{Recorder.reason(error).delete_prefix("#{error.class}: ")}")
    end

    # A test that runs apart from the suite has to load what others loaded there.
    def allow_for_loading
      @channel.step(budget) if @test
    end

    def testing?
      !@test.nil?
    end

    # Whether the framework should run no further test.
    def stopping?
      !@failures.empty? && !@request[:keep_going] && !@lingering
    end

    private

    def note_failure(id, message)
      @channel.event('fail', { test: id, message: message[0, MAX_TEXT] })
      @failures << id
      @channel.leave(1) if stopping? && !@request[:tidy] && !@request[:tracebacks]
    end

    def budget
      own = @request[:slow_tests]&.[](@test.id.to_sym) || @request[:test_budget] || NO_LIMIT
      extra = @request[:setup_budget] || NO_LIMIT
      [own[0] + extra[0], own[1] + extra[1]]
    end

    # The first test pays for what any test would set up in a process of its own, so all of its time counts as set-up.
    def timing
      spent = now.zip(@started).map { |stop, start| [((stop - start) * 1e6).round, 0].max }
      setup = @warmed_up ? [0, 0] : spent
      @warmed_up = true
      " #{(spent + setup).join(' ')}"
    end

    def now
      children = Process.times
      [CLOCK.call(Process::CLOCK_PROCESS_CPUTIME_ID) + children.cutime + children.cstime, CLOCK.call(Process::CLOCK_MONOTONIC)]
    end
  end
end
