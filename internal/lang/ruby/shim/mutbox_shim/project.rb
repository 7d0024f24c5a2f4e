# frozen_string_literal: true

module MutboxShim
  # Tells the project's files from libraries, and numbers its targets, which are the files that have mutants.
  module Project
    ROOT = (root = ENV['MUTBOX_ROOT'] || ENV['MUTBOX_TRACE_ROOT']) && File.realpath(root)
    REAL_PATH = File.method(:realpath)

    @real = {}

    class << self
      def own?(path)
        path.start_with?("#{ROOT}/") && !path.match?(%r{/gems/[^/]+-\h})
      end

      def real(path)
        return REAL_PATH.call(path) unless path.start_with?('/')

        @real[path] ||= REAL_PATH.call(path)
      rescue SystemCallError, ArgumentError
        path
      end

      # Each box has its own root, so the host knows the project's files by relative paths.
      def relative(path)
        path.delete_prefix("#{ROOT}/")
      end

      def absolute(path)
        path.start_with?('/') ? path : "#{ROOT}/#{path}"
      end

      # The number of each target, by its real path.
      def targets
        @targets ||= numbered('targets')
      end

      # Whether a real path is production code, in scope or not.
      def code?(path)
        (@code ||= numbered('code')).key?(path)
      end

      def target(path)
        targets[real(path)]
      end

      def loaded_targets
        [$PROGRAM_NAME, *$LOADED_FEATURES.select { |path| path.end_with?('.rb') }].map { |path| target(path) }.compact
      end

      # Takes a list of paths that the host has put into a variable.
      def list(variable)
        ENV.delete(variable).to_s.dup.force_encoding('UTF-8').split("\n").map { |path| absolute(path) }
      end

      private

      def numbered(list)
        READ.call("#{__dir__}/../#{list}").force_encoding('UTF-8').split("\0").map { |path| absolute(path) }.each_with_index.to_h
      end
    end
  end

  # A hit is one number: a target's above these bits, and a line in them. internal/lang/shim reads them.
  module Hit
    LINE_BITS = 24
    LINE = (1 << LINE_BITS) - 1
    # This bit marks a call of the method that starts at the line.
    CALL = 1 << (LINE_BITS - 1)
    # These take the place of a line: the target ran where no mutant can reach it, or was read as text.
    UNHOOKED = 0
    READ_AS_TEXT = LINE
    # A program may have run the project where the shim could not follow.
    LOST = -1

    def self.at(file, line)
      (file << LINE_BITS) | line
    end
  end
end
