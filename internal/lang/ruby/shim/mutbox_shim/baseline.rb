# frozen_string_literal: true

%w[credit leftovers loads offspring state tracer writes].each { |name| require_relative name }

module MutboxShim
  # All that the traced baseline finds out besides the lines of each test. Its server watches from the start.
  class Baseline
    def initialize(loader)
      @loader = loader
      @loader.keep_own_files
      @loads = Loads.new
      @at_load = {}
      @passed_over = []
      @leftovers = nil
    end

    # Takes a file that loads while this process may still turn out to be only a launcher.
    def pass_over(path)
      @passed_over << Project.target(path)
    end

    # This process has turned out to be the server.
    def settle(exposure)
      @offspring = Offspring.new(ENV.delete('MUTBOX_TRACE_FILE'))
      @exposure = exposure
    end

    # No mutant can reach what has run so far.
    def before_fork
      read, started = @exposure.take
      programs, hits, = @offspring.take
      files = Project.loaded_targets + read + hits.map { |hit| hit >> Hit::LINE_BITS }
      files = Project.targets.values if started > programs
      files.each { |file| @at_load[Hit.at(file, Hit::UNHOOKED)] = true }
    end

    def start(tracer, state)
      @tracer = tracer
      @state = state
      @writes = Writes.new(tracer.paths)
      @offspring.clear
      @offspring.follow_forks(tracer)
      @loader.around = method(:load_file)
    end

    def begin_tests
      collect
      @tracer.take.each { |hit| @at_load[hit] = true }
      @leftovers = Leftovers.new
    end

    # Hands the tracer what other processes have run. One that loads the project anew sees a mutant only in its file,
    # so its lines count as running at load.
    def collect
      read, started = @exposure.take
      programs, anew, forked = @offspring.take
      anew.each { |hit| @at_load[hit] = true }
      (anew + forked + read.map { |file| Hit.at(file, Hit::READ_AS_TEXT) }).each { |hit| @tracer.add(hit) }
      @tracer.add(Hit::LOST) if started > programs
    end

    # The rest of a test's trace.
    def describe(hits, changed)
      rewritten = @writes.names(hits).select { |name| @state.names[name] } - changed.map { |label| label[/\w+\z/] }
      { lines: in_targets(hits), written: changed + rewritten, left: @leftovers.take }
    end

    # Another hook, such as Bootsnap's, may have loaded a target before the shim could.
    def at_load(hits)
      unhooked = Project.loaded_targets - @loader.own.map { |path| Project.targets[path] }
      in_targets(hits | @at_load.keys) + unhooked.map { |file| Hit.at(file, Hit::UNHOOKED) }
    end

    def survey
      @loads.to_h.merge(lines: Project.targets.keys.map { |path| lines_of(path) }, copies: copies, inLauncher: @passed_over.compact)
    end

    private

    # What runs while a file loads is shared by all tests, even if one of them has caused that.
    def load_file(path, &load)
      return @loads.around(path, lazy: !@leftovers.nil?, &load) unless @leftovers && @loads.outermost?

      @tracer.apart(@at_load) { @state.ignoring { @loads.around(path, lazy: true, &load) } }
    end

    def in_targets(hits)
      hits.select { |hit| hit >> Hit::LINE_BITS < Project.targets.size }
    end

    def lines_of(path)
      Tracer.lines_of(@loader.compile(path)).uniq.sort
    rescue SyntaxError, SystemCallError
      []
    end

    # The libraries that were loaded in place of targets.
    def copies
      foreign = $LOADED_FEATURES.reject { |path| Project.own?(Project.real(path)) || path.start_with?(__dir__) }
      (Project.targets.keys - @loader.own).map do |path|
        name = Project.relative(path)[%r{(?:\A|/)lib(/.*)}, 1]
        copy = name && foreign.find { |other| other.end_with?(name) && $LOAD_PATH.include?(other.delete_suffix(name)) }
        { file: Project.relative(path), path: copy } if copy
      end.compact
    end
  end
end
