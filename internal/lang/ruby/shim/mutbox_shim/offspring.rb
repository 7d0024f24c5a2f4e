# frozen_string_literal: true

require_relative 'loader'
require_relative 'tracer'

module MutboxShim
  # Follows the baseline's tests into the processes that they start. Those append their hits to a file.
  class Offspring
    # A new Ruby process says this first, and puts it before each hit. A fork gives only the hit.
    LOADS_ANEW = '+'
    APPEND = File.method(:write)

    # This is the other side, in a Ruby program that a test has started.
    def self.report
      file = ENV.fetch('MUTBOX_TRACE')
      append(file, LOADS_ANEW)
      tracer = Tracer.new
      tracer.on_first = ->(hit) { append(file, "#{LOADS_ANEW}#{hit}") }
      Loader.new(keep_targets: true) { nil }.trace(tracer)
      Project.loaded_targets.each { |target| append(file, Hit.at(target, Hit::UNHOOKED)) }
    end

    def self.append(file, text)
      APPEND.call(file, "#{text}\n", mode: 'a')
    rescue SystemCallError
      nil # a program that cannot report counts as lost
    end

    def initialize(file)
      @file = file
      ENV.update('MUTBOX_TRACE' => file, 'MUTBOX_TRACE_ROOT' => Project::ROOT)
      clear
    end

    def clear
      APPEND.call(@file, '')
      @read = 0
    end

    def follow_forks(tracer)
      pid = PID.call
      tracer.on_first = ->(hit) { Offspring.append(@file, hit) unless PID.call == pid }
    end

    # Returns what is new: the number of Ruby programs, their hits, and the hits of forks.
    def take
      lines = STAT.call(@file).size > @read ? READ.call(@file, nil, @read).tap { |text| @read += text.size }.split : []
      anew, forked = (lines - [LOADS_ANEW]).uniq.partition { |line| line.start_with?(LOADS_ANEW) }
      [lines.count(LOADS_ANEW), anew.map(&:to_i), forked.map(&:to_i)]
    end
  end
end
