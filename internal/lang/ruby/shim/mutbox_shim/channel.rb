# frozen_string_literal: true

module MutboxShim
  # The shared file through which a test process reports, and tells the supervisor its budget. See sandbox.Job.
  class Channel
    DESCRIPTOR = 4
    LENGTH_AT = 24
    REPORT_AT = 64
    EXIT = Process.method(:exit!)

    # Returns nil if something on the way has closed the descriptor, or given its number to another file.
    def self.open
      file = IO.for_fd(DESCRIPTOR, 'r+b', autoclose: false)
      new(file) if file.stat.file? && file.stat.nlink.zero?
    rescue SystemCallError, ArgumentError
      nil
    end

    def initialize(file)
      @file = file
      @owner = nil
    end

    # Makes this process the one that reports, after any that ran before it. Those that it starts write nothing.
    def claim
      @owner = PID.call
      hide
      @length = @file.pread(8, LENGTH_AT).unpack1('Q<')
      @step = @done = @total = 0
      @budget = [0, 0]
    end

    def hide
      @file.close_on_exec = true
    end

    def owned?
      @owner == PID.call
    end

    # A budget restarts the supervisor's clocks. It is CPU time and wall time, in microseconds.
    def line(text, budget = nil)
      return unless owned?

      # Another thread may report while this one writes.
      at = @length
      @length += text.bytesize + 1
      @file.pwrite("#{text}\n", REPORT_AT + at)
      budget ? step(budget) : publish
    end

    def event(kind, payload)
      line("#{kind} #{json(payload)}")
    end

    def step(budget)
      return unless owned?

      @step += 1
      @budget = budget
      publish
    end

    def expect(tests)
      @total = tests
    end

    def count_test
      @done += 1 if @done < @total
    end

    # Ends the process at once, since nothing that it could still do would change the verdict.
    def leave(status)
      EXIT.call(status) if owned?
    end

    private

    def publish
      @file.pwrite([@step, *@budget, @length, @done, @total].pack('Q<*'), 0)
    end

    def json(value)
      case value
      when Hash then "{#{value.map { |key, item| "\"#{key}\":#{json(item)}" }.join(',')}}"
      when Array then "[#{value.map { |item| json(item) }.join(',')}]"
      when String then "\"#{value.dup.force_encoding('UTF-8').scrub.gsub(/["\\\x00-\x1f]/) { |char| format('\\u%04x', char.ord) }}\""
      else value.to_s
      end
    end
  end
end
