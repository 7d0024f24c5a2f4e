# frozen_string_literal: true

module MutboxShim
  # Finds the files and environment variables that a test leaves changed. A later test that runs alone would not find them.
  class Leftovers
    # Bounds the cost of one look at the folders. Those nearest the top come first.
    MAX_ENTRIES = 2000
    # Tools' folders, logs, and the random names of Tempfile, which no later test can know.
    UNWATCHED = /\A(\.git|\.bundle|\.gem|vendor|node_modules|coverage|log)\z|\.log\z|\d{8}-\d+-\w+/.freeze
    # A change within this many seconds of the last one may leave the time of a folder as it is.
    CLOCK_TICK = 0.02
    CHILDREN = Dir.method(:children)
    FOLDER = Dir.method(:pwd)
    VARIABLES = ENV.method(:to_hash)

    def initialize
      @tops = [Project::ROOT, ENV.fetch('HOME', nil), ENV.fetch('TMPDIR', '/tmp')].compact.uniq
      @variables = variables
      @sources = nil
      scan
    end

    # The names of what has changed since the last call.
    def take
      before = @variables
      @variables = variables
      left = before == @variables ? [] : difference(before, @variables).map { |name| "$#{name}" }
      return left if !@recent && @times.all? { |path, time| time_of(path) == time }

      before = @files
      scan
      left + difference(before, @files).map { |path| Project.relative(path) }
    end

    private

    def difference(before, after)
      (before.keys | after.keys).reject { |name| before[name] == after[name] }
    end

    def variables
      VARIABLES.call.merge!('the working folder' => FOLDER.call)
    rescue SystemCallError
      {}
    end

    def time_of(path)
      STAT.call(path).ctime
    rescue SystemCallError
      nil
    end

    # Most entries are Ruby files, which tests seldom change, so only their coming and going is noticed.
    def scan
      @files = {}
      @times = {}
      queue = @tops.dup
      note(queue.shift, queue) until queue.empty? || @files.size >= MAX_ENTRIES
      @recent = CLOCK.call(Process::CLOCK_REALTIME) - @times.values.max.to_f < CLOCK_TICK
    end

    def note(path, queue)
      return @files[path] = true if path.end_with?('.rb')

      status = STAT.call(path)
      @times[path] = status.ctime
      @files[path] = status.directory? || [status.size, status.mtime, status.mode]
      queue.concat(CHILDREN.call(path).map(&:scrub).grep_v(UNWATCHED).sort.map { |name| "#{path}/#{name}" }) if status.directory?
    rescue SystemCallError
      nil
    end
  end
end
