# frozen_string_literal: true

module MutboxShim
  # Gives each test the hits that ran for it, those of its groups' before(:all) hooks included.
  class Credit
    def initialize(channel, tracer)
      @channel = channel
      @tracer = tracer
      @groups = [[]]
      # What runs outside any test or group, such as loading and at_exit hooks.
      @outside = tracer.take
    end

    def enter_group
      @groups.last.concat(@tracer.take)
      @groups << []
    end

    def leave_group
      @outside.concat(@tracer.take)
      @groups.pop
    end

    # For a framework that has one level of groups, and tells of a new one only after its hooks.
    def change_group
      @groups = [[]]
    end

    def start(_fixtures)
      @groups.last.concat(@tracer.take)
    end

    def finish(test)
      report(test, @tracer.take | @groups.flatten)
    end

    # What the shim has run of the project, as by comparing its objects, belongs to no test.
    def forget_hits
      @tracer.take
    end

    def close; end
  end

  # Reports which members of a group each test reaches.
  class Reach < Credit
    def initialize(channel, tracer, watched)
      super(channel, tracer)
      @members = Hash.new do |known, hit|
        known[hit] = watched.each_index.select { |member| watched[member].any? { |first, last| hit.between?(first, last) } }
      end
    end

    private

    def report(test, hits)
      members = hits.flat_map { |hit| @members[hit] }.uniq
      @channel.line("reach #{test.id} #{members.join(' ')}") unless members.empty?
    end
  end

  # Reports what each test reaches, and what it leaves changed for the tests after it.
  class Coverage < Credit
    # baseline is nil unless the host has asked for a description of the suite.
    def initialize(channel, tracer, state, baseline)
      super(channel, tracer)
      @state = state
      @baseline = baseline
      @first_runs = {}
      @fixtures = []
      @state.snapshot unless @state.current?
      @baseline&.begin_tests
      forget_hits
    end

    # What a group's hooks change is the same for each of its tests, whichever comes first.
    def start(fixtures)
      @baseline&.collect
      super
      fixtures = fixtures.to_a
      same = fixtures.size == @fixtures.size && fixtures.zip(@fixtures).all? { |now, before| now.last.equal?(before.last) }
      @state.follow(@fixtures = fixtures) unless same
      forget_hits
      @calls = @tracer.calls
    end

    def finish(test)
      @baseline&.collect
      super
    end

    def close
      return unless @baseline

      @baseline.collect
      @channel.event('load', @baseline.at_load(@outside | @tracer.take))
      @channel.event('survey', @baseline.survey)
    end

    private

    def report(test, hits)
      run = [hits.sort, @tracer.calls - @calls]
      return (@channel.line('remembers') unless @first_runs[test.id] == run) if @first_runs.key?(test.id)

      @first_runs[test.id] = run
      changed = @state.take_changes
      trace = { test: test.id, lines: hits, state: changed }
      @channel.event('trace', @baseline ? trace.merge(@baseline.describe(hits, changed)) : trace)
      forget_hits
    end
  end
end
