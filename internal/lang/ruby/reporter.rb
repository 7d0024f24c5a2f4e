# frozen_string_literal: true

# Tells mutbox how each test ends. It loads no library, since a mutant may lose a require that it would make up for.
module MutboxReporter
  DESCRIPTOR = 4
  LENGTH_AT = 24
  REPORT_AT = 64
  MAX_TEXT = 1000

  class << self
    # The first process that runs tests reports. Those that its tests start do not.
    def begin_run(framework)
      return if @owner

      @root = ENV.delete('MUTBOX_ROOT') or return
      @stop = ENV.delete('MUTBOX_STOP')
      @file = IO.for_fd(DESCRIPTOR, 'r+b', autoclose: false)
      # The number may have gone to a file of the project's since.
      return unless @file.stat.file? && @file.stat.nlink.zero?

      @lock = Mutex.new
      @owner = Process.pid
      emit('runner', name: "ruby #{RUBY_VERSION}, #{framework}")
    rescue SystemCallError, ArgumentError
      nil # something on the way closed the descriptor, so only the exit status tells
    end

    # Frameworks that test themselves make further reporters.
    def reports?(reporter)
      @owner == Process.pid && (@reporter ||= reporter).equal?(reporter)
    end

    # An assertion's lines belong together. Any other error goes on with an excerpt of the source, or with a backtrace.
    def reason(error)
      text = error&.message.to_s.scrub
      return text.split.join(' ') if error.nil? || error.class.name.to_s.start_with?('RSpec::', 'Minitest::')

      "#{error.class}: #{text.strip.lines.first}".strip
    end

    def emit(event, file: '', name: '', message: '')
      file = File.absolute_path(file).delete_prefix("#{@root}/") unless file.empty?
      fields = { event: event, file: file, name: name, message: message }
      append("{#{fields.map { |key, text| "\"#{key}\":#{quote(text)}" }.join(',')}}\n".b)
      exit!(1) if @stop && event == 'failed'
    end

    private

    def quote(text)
      clean = text.to_s[0, MAX_TEXT].dup.force_encoding('UTF-8').scrub
      "\"#{clean.gsub(/["\\\x00-\x1f]/) { |char| format('\\u%04x', char.ord) }}\""
    end

    def append(line)
      @lock.synchronize do
        length = @file.pread(8, LENGTH_AT).unpack1('Q<')
        @file.pwrite(line, REPORT_AT + length)
        @file.pwrite([length + line.bytesize].pack('Q<'), LENGTH_AT)
      end
    end
  end

  # Goes before RSpec::Core::Reporter.
  module OnRSpec
    def start(*)
      MutboxReporter.begin_run("rspec #{::RSpec::Core::Version::STRING}")
      super
    end

    def example_started(example)
      mutbox_emit('start', example, '')
      super
    end

    def example_passed(example)
      mutbox_emit('passed', example, '')
      super
    end

    def example_pending(example)
      mutbox_emit('skipped', example, example.execution_result.pending_message)
      super
    end

    def example_failed(example)
      mutbox_emit('failed', example, MutboxReporter.reason(example.exception))
      super
    end

    def notify_non_example_exception(error, *)
      MutboxReporter.begin_run("rspec #{::RSpec::Core::Version::STRING}")
      MutboxReporter.emit('fault', message: "#{error.class}: #{error.message}") if MutboxReporter.reports?(self)
      super
    end

    private

    # An example with no text of its own is described by its last matcher, which a mutant can change.
    def mutbox_emit(event, example, message)
      return unless MutboxReporter.reports?(self)

      data = example.metadata
      name = "#{example.example_group.metadata[:full_description]} #{data[:description_args].first || "at line #{data[:line_number]}"}"
      MutboxReporter.emit(event, file: data[:rerun_file_path] || data[:file_path], name: name, message: message)
    end
  end

  # Goes before Minitest::CompositeReporter.
  module OnMinitest
    def start
      MutboxReporter.begin_run("minitest #{::Minitest::VERSION}")
      MutboxReporter.reports?(self)
      super
    end

    def prerecord(klass, name)
      if MutboxReporter.reports?(self)
        file, = klass.instance_method(name).source_location
        MutboxReporter.emit('start', file: file.to_s, name: "#{klass.name}##{name}")
      end
      super
    end

    def record(result)
      if MutboxReporter.reports?(self)
        event = result.passed? ? 'passed' : 'failed'
        MutboxReporter.emit(result.skipped? ? 'skipped' : event,
                            file: result.source_location.first.to_s, name: "#{result.klass}##{result.name}",
                            message: MutboxReporter.reason(result.failure&.error))
      end
      super
    end
  end

  name_of = Module.instance_method(:name)
  TracePoint.new(:class) do |opened|
    case name_of.bind(opened.self).call
    when 'RSpec::Core::Reporter' then opened.self.prepend(OnRSpec)
    when 'Minitest::CompositeReporter'
      ENV['SEED'] ||= '1' # so that two runs agree
      opened.self.prepend(OnMinitest)
    end
  end.enable
end
