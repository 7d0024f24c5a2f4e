# frozen_string_literal: true

module MutboxShim
  # The adapter for RSpec.
  class ForRSpec
    # Every process must run the suite in one order.
    SEED = 1

    def self.hook(name, opened)
      case name
      when 'RSpec::Core::Reporter' then opened.prepend(OnReporter)
      when 'RSpec::Core::Configuration' then opened.prepend(OnConfiguration)
      when 'RSpec::Core::Ordering::ConfigurationManager' then opened.prepend(OnOrdering)
      end
    end

    # An example is known by its place in its file, since its description may differ from run to run.
    # One with no text of its own is described by its last matcher, which a mutant can change.
    def self.test_of(example)
      (@tests ||= {}.compare_by_identity)[example] ||= begin
        data = example.metadata
        name = "#{example.example_group.metadata[:full_description]} #{data[:description_args].first || "at line #{data[:line_number]}"}"
        Test.of(File.expand_path(data[:rerun_file_path] || data[:file_path], @folder), "[#{data[:scoped_id] || name}]", name)
      end
    end

    # Returns the recorder, if this is the reporter of the suite.
    def self.recorder_for(reporter)
      @folder ||= Dir.pwd
      MutboxShim.session.recorder if MutboxShim.session.follows?(reporter, "rspec #{::RSpec::Core::Version::STRING}")
    end

    def initialize(reporter)
      @reporter = reporter
      @first_metadata = {}.compare_by_identity
    end

    def tests
      @tests ||= ::RSpec.world.example_groups.flat_map(&:descendant_filtered_examples)
                        .to_h { |example| [ForRSpec.test_of(example).id, example] }
    end

    def leave_out(ids)
      gone = ids.each_with_object({}.compare_by_identity) { |id, examples| examples[tests[id]] = true }
      ::RSpec.world.all_example_groups.each do |group|
        group.descendant_filtered_examples.reject! { |example| gone[example] }
        group.filtered_examples.reject! { |example| gone[example] }
      end
    end

    # Runs examples in the given order, for as long as the block allows. Neighbours share their groups' hooks.
    def run(examples, &may_go_on)
      ::RSpec.world.wants_to_quit = false
      run_below(0, examples, may_go_on)
    end

    private

    def run_below(depth, examples, may_go_on)
      examples.chunk { |example| example.example_group.parent_groups[-1 - depth] || :_alone }.each do |group, some|
        break unless may_go_on.call

        group == :_alone ? run_example(some.first) : within(group, some) { run_below(depth + 1, some, may_go_on) }
      end
    end

    # This does what ExampleGroup.run does around a group's examples.
    def within(group, examples)
      @reporter.example_group_started(group)
      enter_scope(:before_context_hook)
      group.run_before_context_hooks(group.new('before(:context) hook'))
      yield
    rescue ::RSpec::Core::Pending::SkipDeclaredInExample => e
      examples.each { |example| renew(example).skip_with_exception(@reporter, e) }
    rescue ::RSpec::Support::AllExceptionsExceptOnesWeMustNotRescue => e
      examples.each { |example| renew(example).fail_with_exception(@reporter, e) }
    ensure
      enter_scope(:after_context_hook)
      group.run_after_context_hooks(group.new('after(:context) hook'))
      @reporter.example_group_finished(group)
    end

    def enter_scope(scope)
      ::RSpec.current_scope = scope if ::RSpec.respond_to?(:current_scope=)
    end

    def run_example(example)
      group = example.example_group
      instance = group.new(example.inspect_output)
      group.set_ivars(instance, group.before_context_ivars)
      renew(example).run(instance, @reporter)
    end

    # An example keeps its result, and a call of skip or pending marks it for good.
    def renew(example)
      example.metadata.replace(@first_metadata[example] ||= example.metadata.dup)
      example.metadata[:execution_result] = ::RSpec::Core::Example::ExecutionResult.new
      example.instance_variable_set(:@exception, nil)
      example
    end

    # Goes before RSpec::Core::Reporter.
    module OnReporter
      def start(*)
        ForRSpec.recorder_for(self)
        super
      end

      def example_group_started(group)
        ForRSpec.recorder_for(self)&.credit&.enter_group
        super
      end

      def example_group_finished(group)
        ForRSpec.recorder_for(self)&.credit&.leave_group
        super
      end

      def example_started(example)
        ForRSpec.recorder_for(self)&.start(ForRSpec.test_of(example), example.example_group.before_context_ivars)
        super
      end

      def example_passed(example)
        ForRSpec.recorder_for(self)&.finish(:passed)
        super
      end

      def example_pending(example)
        ForRSpec.recorder_for(self)&.finish(:skipped) { example.execution_result.pending_message }
        super
      end

      def example_failed(example)
        recorder = ForRSpec.recorder_for(self)
        recorder&.finish(:failed) { Recorder.reason(example.exception) }
        ::RSpec.world.wants_to_quit = true if recorder&.stopping?
        super
      end

      def notify_non_example_exception(error, *)
        ForRSpec.recorder_for(self)&.fault(error)
        super
      end
    end

    # Goes before RSpec::Core::Configuration. Its block runs after the before(:suite) hooks.
    module OnConfiguration
      def with_suite_hooks(&suite)
        return super unless MutboxShim.session.follows?(reporter, '')

        super() { MutboxShim.session.run(ForRSpec.new(reporter), &suite) }
      end
    end

    # Goes before the class that draws RSpec's seed.
    module OnOrdering
      def initialize(*)
        super
        @seed = SEED
      end
    end
  end
end
