# frozen_string_literal: true

module MutboxShim
  # Sees which lines and methods of the project run. It does not use Coverage, which the project may need for itself.
  class Tracer
    # The number of calls so far, and the path of each file by its number. Files that are no targets come after those.
    attr_reader :calls, :paths
    # If set, this is called with each hit that is new since the last take.
    attr_writer :on_first

    def self.lines_of(code, found = [])
      code.trace_points.each { |line, event| found << line if event == :line }
      code.each_child { |child| lines_of(child, found) }
      found
    end

    # watched has the ranges of hits for each member of a group. Without it, all are seen.
    def initialize(watched = nil)
      @ranges = watched&.flatten(1)&.uniq
      @paths = Project.targets.keys
      @hits = {}
      @calls = 0
      @on_first = nil
      @points = []
    end

    def watch(path, code)
      file = Project.targets[path] || @paths.index(path) || ((@paths << path).size - 1)
      base = Hit.at(file, 0)
      return watch_only(base, code) if @ranges

      enable(:line, base, target: code)
      enable(:call, base | Hit::CALL, target: code) if Project.targets[path]
    end

    def add(hit)
      @hits[hit] = true
    end

    def take
      hits = @hits.keys
      @hits = {}
      hits
    end

    # Returns the hits of a block, and keeps them apart from those before and after it.
    def apart(into)
      outer = @hits
      @hits = into
      yield
    ensure
      @hits = outer
    end

    private

    def watch_only(base, code)
      calls, lines = @ranges.select { |first, _| first & ~Hit::LINE == base }.partition { |first, _| first.anybits?(Hit::CALL) }
      enable(:call, base | Hit::CALL, target: code) unless calls.empty?
      return if lines.empty?

      Tracer.lines_of(code).uniq.each do |line|
        enable(:line, base, target: code, target_line: line) if lines.any? { |first, last| (base | line).between?(first, last) }
      end
    end

    def enable(event, base, **target)
      step = event == :call ? 1 : 0
      point = TracePoint.new(event) do |reached|
        @calls += step
        hit = base | reached.lineno
        @hits[hit] ||= @on_first&.call(hit) || true
      end
      point.enable(**target)
      @points << point
    rescue ArgumentError
      nil # the code has no such event
    end
  end
end
