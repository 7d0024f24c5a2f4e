# frozen_string_literal: true

module MutboxShim
  # Keeps coverage floors and lints from failing a run, since they judge how a mutant is written and not what it does.
  module OnlyTests
    # Goes before SimpleCov.
    module WithoutCoverage
      def start(*) end
    end

    # Goes before SingleCov.
    module AllCovered
      def all_covered?(*)
        true
      end
    end

    # Goes before RuboCop's task, on which a test task may depend.
    module WithoutCops
      def run_cli(*) end
    end

    # Ruby calls this before it parses a file. A suite may raise on the parser's warnings, such as of an unused variable.
    module QuietParser
      def load_iseq(path)
        return unless Project.own?(path) && !$VERBOSE.nil?

        verbose = $VERBOSE
        $VERBOSE = nil
        TracePoint.new(:script_compiled, :raise) do |parsed|
          $VERBOSE = verbose
          parsed.disable
        end.enable
        nil
      end
    end

    RubyVM::InstructionSequence.singleton_class.prepend(QuietParser) if defined?(RubyVM::InstructionSequence)
    TracePoint.new(:class) do |opened|
      # Where the project is one of these tools, its tests need it whole.
      case NAME_OF.bind(opened.self).call
      when 'SimpleCov' then opened.self.singleton_class.prepend(WithoutCoverage) unless Project.own?(opened.path)
      when 'SingleCov' then opened.self.singleton_class.prepend(AllCovered) unless Project.own?(opened.path)
      when 'RuboCop::RakeTask' then opened.self.prepend(WithoutCops) unless Project.own?(opened.path)
      end
    end.enable
  end
end
