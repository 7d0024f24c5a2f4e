# frozen_string_literal: true

module MutboxShim
  # The adapter for Minitest, and so for Rails' own tests.
  class ForMinitest
    class << self
      # The adapter of the suite's run.
      attr_accessor :current

      def hook(name, opened)
        return unless name == 'Minitest::CompositeReporter'

        ENV['SEED'] ||= '1' # so that two runs agree
        opened.prepend(OnReporter)
        ::Minitest.singleton_class.prepend(OnMinitest)
      end

      def follows?(reporter)
        MutboxShim.session.follows?(reporter, "minitest #{::Minitest::VERSION}")
      end
    end

    def initialize(reporter, options)
      @reporter = reporter
      @options = options
      @known = {}.compare_by_identity
      @left_out = {}
      @chosen = @last_class = nil
    end

    def tests
      @tests ||= ::Minitest::Runnable.runnables.flat_map { |klass| klass.runnable_methods.map { |name| [klass, name] } }
                                     .to_h { |test| [test_of(*test).id, test] }
    end

    def leave_out(ids)
      @left_out = ids.to_h { |id| [id, true] }
      ::Minitest::Runnable.runnables.each { |klass| klass.singleton_class.prepend(OnRunnable) }
    end

    # Runs tests in the given order, for as long as the block allows. Neighbours share their class's hooks.
    def run(tests, &may_go_on)
      # Nobody reads the output, and a diff starts a program.
      @reporter = ::Minitest::CompositeReporter.new
      ::Minitest::Assertions.diff = nil
      tests.chunk(&:first).each do |klass, some|
        break unless may_go_on.call

        klass.singleton_class.prepend(OnRunnable) unless klass.singleton_class.ancestors.first == OnRunnable
        @chosen = [klass, some.map(&:last), may_go_on]
        klass.public_send(klass.respond_to?(:run_suite) ? :run_suite : :run, @reporter, @options)
      end
    ensure
      @chosen = nil
    end

    # Takes the place of a class's runnable_methods, which the block gives.
    def methods_of(klass)
      return @chosen[1].dup if @chosen&.first.equal?(klass)

      yield.reject { |name| @left_out[test_of(klass, name).id] }
    end

    def may_go_on?
      @chosen ? @chosen[2].call : !MutboxShim.session.recorder&.stopping?
    end

    def start(reporter, klass, name)
      return unless reporter.equal?(@reporter)

      recorder = MutboxShim.session.recorder
      recorder.credit&.change_group unless klass.equal?(@last_class)
      @last_class = klass
      recorder.start(test_of(klass, name))
    end

    def finish(reporter, result)
      return unless reporter.equal?(@reporter)

      recorder = MutboxShim.session.recorder
      status = result.passed? ? :passed : :failed
      status = :skipped if result.skipped?
      # A hook of a whole class, such as minitest-hooks' before_all, records its failure while no test is running.
      return recorder.fault(result.failure&.error) if status == :failed && !recorder.testing?

      recorder.finish(status) { Recorder.reason(result.failure&.error) }
    end

    # Minitest leaves its after_run hooks and the exit status to the process in which it has started.
    def end_in_fork(passed)
      pid = PID.call
      at_exit do
        next unless pid == PID.call

        ::Minitest.class_variable_get(:@@after_run).slice!(0..).reverse_each(&:call)
        exit(passed ? 0 : 1)
      end
    end

    private

    # A spec's method has its number and its text, which may differ from run to run. Specs may also share a name.
    def test_of(klass, name)
      (@known[klass] ||= {})[name] ||= begin
        file = file_of(klass, name)
        @namesakes ||= ::Minitest::Runnable.runnables.group_by(&:name)
        number = @namesakes.fetch(klass.name, []).select { |other| file_of(other, name) == file }.index(klass) || 0
        key = "::#{klass.name.to_s.gsub(/0x\h{8,}/, '')}#{"(#{number + 1})" if number.positive?}##{name}"
        Test.of(file, key.sub(/(#test_\d{4})_.*/m) { klass.respond_to?(:it) ? Regexp.last_match(1) : Regexp.last_match(0) },
                "#{klass.name}##{name}")
      end
    end

    def file_of(klass, name)
      klass.method_defined?(name) ? klass.instance_method(name).source_location&.first.to_s : ''
    end

    # Runs the tests of parallelize_me! one after another, so that they have one order and each has its own trace.
    module InTurn
      def self.<<(job)
        klass, name, reporter = job
        reporter.prerecord(klass, name)
        reporter.record(::Minitest.respond_to?(:run_one_method) ? ::Minitest.run_one_method(klass, name) : klass.new(name).run)
      end

      def self.shutdown; end
    end

    # Goes before Minitest's own functions.
    module OnMinitest
      def run(*)
        return super if ForMinitest.current

        pid = PID.call # the fork may come before the adapter exists, as when a plugin loads the tests
        super.tap { |passed| ForMinitest.current&.end_in_fork(passed) unless pid == PID.call }
      end

      def init_plugins(*)
        super.tap { self.parallel_executor = InTurn }
      end

      # The first is the name in Minitest 5, and the second in Minitest 6.
      %i[__run run_all_suites].each do |name|
        define_method(name) do |reporter, options|
          return super(reporter, options) if ForMinitest.current || !ForMinitest.follows?(reporter)

          ForMinitest.current = ForMinitest.new(reporter, options)
          MutboxShim.session.run(ForMinitest.current) do
            srand(options[:seed]) if options[:seed]
            super(reporter, options)
          end
        end
      end
    end

    # Goes before the functions of a class of tests.
    module OnRunnable
      def runnable_methods
        ForMinitest.current.methods_of(self) { super }
      end

      def run_one_method(*)
        super if ForMinitest.current.may_go_on?
      end
    end

    # Goes before Minitest::CompositeReporter.
    module OnReporter
      def prerecord(klass, name)
        ForMinitest.current&.start(self, klass, name)
        super
      end

      def record(result)
        ForMinitest.current&.finish(self, result)
        super
      end
    end
  end
end
