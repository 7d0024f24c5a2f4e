# frozen_string_literal: true

require_relative 'leftovers'

module MutboxShim
  # The steps of one forked child, and their tests, in the order that the host asked for.
  class Steps
    def initialize(channel, recorder, request, adapter)
      @channel = channel
      @recorder = recorder
      @request = request
      @adapter = adapter
      @counted = request[:mutant]
    end

    # The block runs the whole suite. switch is nil in a fresh child, and partial says that it has left out test files.
    def run(switch:, state:, partial:, &suite)
      @switch = switch
      @state = state
      @partial = partial
      return run_suite(&suite) unless @request[:tests]

      @channel.expect(@request[:tests].size)
      @request[:then] ? take_steps : take_step(@request)
      # Only the whole suite stands for a cold run, with all that happens at its end.
      leave unless @request[:tidy]
      @recorder.failures.empty?
    end

    private

    def run_suite
      @switch&.to(@request)
      @adapter.leave_out(@request[:skip] || []) if @request[:skip] || @request[:tidy]
      yield.tap { @channel.line("done #{@recorder.failures.empty? ? 0 : 1}", @request[:load_budget]) }
    end

    def leave
      @recorder.credit&.close
      @channel.leave(@recorder.failures.empty? ? 0 : 1)
    end

    def take_steps
      @leftovers = (Leftovers.new if @request[:rewind])
      @recorder.lingering = true
      outcome = take_step(@request)
      # Unless the process can be rewound, a test is repeated only if no other has run before it.
      leave if outcome == 'failed' && !@leftovers && @recorder.failures.first != @request[:tests].first
      @request[:then].each do |step|
        @channel.line('step')
        next outcome = nil unless step.fetch(:after, outcome) == outcome
        break unless rewind

        recount(step)
        outcome = take_step(step)
        # A test that fails with no mutant shows that the process is spoiled.
        break if outcome == 'failed' && !step[:mutant]
      end
      leave
    end

    # Each mutant of a shared process rests only on its own calls.
    def recount(step)
      @recorder.calls&.recount if @leftovers && step[:mutant] && step[:mutant] != @counted
      @counted = step[:mutant] || @counted
    end

    def rewind
      return true unless @leftovers

      sound = Forking.threads.size == 1 && @leftovers.take.empty? && @state.rewind
      @recorder.credit&.forget_hits
      sound
    end

    def take_step(step)
      raise Unswitchable, 'it came in with its file, and stays' if !@switch && step[:mutant] != @request[:mutant]

      @switch&.to(step)
      return run_step(@recorder.failures.last(1)) unless step[:tests]
      return run_step(step[:tests], keep_going: true) if step[:keep_going]

      # What killed the last mutants is likely to kill this one, and the host could not know that yet.
      killers = @recorder.failures.reverse & step[:tests]
      run_step(killers + (step[:tests] - killers))
    rescue Unswitchable => e
      @channel.event('unswitchable', e.message)
      nil
    end

    # A mutant can take tests away, as by changing the list from which they are made.
    def run_step(ids, keep_going: false)
      tests = @adapter.tests.values_at(*ids)
      raise Unswitchable, 'a test needs another test file' if tests.compact! && @partial

      before = @recorder.failures.size
      @adapter.run(tests) { keep_going || @recorder.failures.size == before }
      failed = @recorder.failures.size > before
      @channel.line("done #{failed ? 1 : 0}")
      failed ? 'failed' : 'passed'
    end
  end
end
