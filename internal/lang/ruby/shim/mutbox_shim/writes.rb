# frozen_string_literal: true

module MutboxShim
  # Tells from a line's text which names it assigns to or changes. Comparing values cannot show a test that writes
  # what is already there, and such a test would overwrite a mutant's value.
  class Writes
    ASSIGNMENT = /[@$.](\w+)\s*[-+*]?=(?![=~>])|(\w+)\[.*\]\s*[-+*]?=(?![=~>])/.freeze
    CHANGE = /(\w+)(?:\s*<<\s|\.(?:clear|delete\w*|push|pop|shift|unshift|store|replace|update|concat|add|\w+!))/.freeze
    REFLECTION = /(?:variable_set|remove_\w+_variable)\W+(\w+)/.freeze
    WRITE = Regexp.union(ASSIGNMENT, CHANGE, REFLECTION)

    def initialize(paths)
      @paths = paths
      @files = {}
    end

    def names(hits)
      hits.flat_map { |hit| hit.negative? ? [] : writes_in(hit >> Hit::LINE_BITS).fetch(hit & Hit::LINE, []) }.uniq
    end

    private

    # A constructor's variables belong to a new object.
    def writes_in(file)
      @files[file] ||= begin
        constructor = false
        READ.call(@paths[file]).each_line.with_index(1).to_h do |line, number|
          constructor = line.match?(/\bdef initialize\b/) if line.match?(/^\s*def /)
          [number, (constructor ? line.gsub(/(?<!@)@\w+/, '') : line).scan(WRITE).flatten.compact]
        end
      rescue SystemCallError
        {}
      end
    end
  end
end
