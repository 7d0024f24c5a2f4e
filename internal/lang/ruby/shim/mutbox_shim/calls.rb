# frozen_string_literal: true

module MutboxShim
  # Says which of the project's methods run, and in which test. The cache keeps a verdict only while they stay the same.
  #
  # It starts in the server. A child reports what it inherits, and then each new name at once, as it may be killed.
  class Calls
    # Stands for code that ran unseen. It is model.UnseenCall on the host.
    UNSEEN = '?'
    # A method that is entered more often than this counts for all tests, and then runs at full speed.
    MAX_FOLLOWED = 500

    # The host knows a method by its file and its bare name.
    def self.name_of(path, method)
      "#{Project.relative(path)}.#{method}".b.freeze
    end

    def initialize
      @shared = {}
      @left = {}.compare_by_identity
      @silenced = []
      @points = []
      @channel = @in_test = @inherited = @exact = @serving = nil
      calls = self
      noting = Module.new { define_method(:_fork) { calls.unseen.then { super() } } }
      # Before Ruby 3.1, nothing tells of a fork.
      Process.respond_to?(:_fork) ? Process.singleton_class.prepend(noting) : share(UNSEEN)
    end

    # Takes the code of a file, or of a part of one. A method's blocks and inner methods count as that method.
    def follow(path, code)
      return code.each_child { |child| follow(path, child) } if code.trace_points.none? { |_, event| event == :call }

      name = Calls.name_of(path, code.label)
      point = TracePoint.new(:call, :b_call) { note(name, point, code) }
      point.enable(target: code)
      @points << point
    end

    # From here on, the forks are the server's own.
    def serve
      @serving = true
    end

    # If exact, even a method that is called very often counts only for the tests that call it.
    def report_to(channel, exact:)
      @channel = channel
      @exact = exact
      @serving = false
      @inherited = [@shared.dup, @silenced.size]
      report('shared', *@shared.keys)
    end

    # Forgets what this child has called, for a step that starts from a rewound process.
    def recount
      @shared = @inherited.first.dup
      @silenced.slice!(@inherited.last..).each { |point, code| point.enable(target: code) }
      @left.clear
      @channel.line('recount')
      report('shared', *@shared.keys)
    end

    def start_test
      @in_test = {}.compare_by_identity
    end

    def end_test(id)
      called = @in_test
      @in_test = nil
      report('ran', id.b, *called&.keys)
    end

    def share(name)
      report('shared', name) unless @shared[name]
      @shared[name] = true
    end

    def unseen
      return if @serving

      @in_test ? add(UNSEEN) : share(UNSEEN)
    end

    private

    # This runs at every call.
    def note(name, point, code)
      return if @in_test && add(name)

      share(name)
      @silenced << [point, code] if point.disable
    end

    # Returns whether to go on following it.
    def add(name)
      @in_test[name] = true
      report('calls', name) unless (left = @left[name])
      (@left[name] = (left || MAX_FOLLOWED) - 1).positive? || @exact
    end

    def report(kind, *names)
      @channel&.line("#{kind} #{names.join("\t")}")
    end
  end
end
