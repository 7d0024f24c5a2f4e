# frozen_string_literal: true

module MutboxShim
  # Goes before Rails' file watcher, which would reload all classes when it sees that a mutant was written or taken out.
  # A process that starts after the write is not safe either: the file's time may lie ahead, and Rails heeds it once it has passed.
  module ForRails
    def self.hook(name, opened, path)
      opened.prepend(self) if name == 'ActiveSupport::FileUpdateChecker' && !Project.own?(path)
    end

    private

    def max_mtime(paths)
      super(paths.reject { |path| written_by_mutbox?(path.to_s) })
    end

    # The sandbox gives its files times in whole seconds. What a test writes still counts.
    def written_by_mutbox?(path)
      STAT.call(Project.real(path)).mtime.nsec.zero? && Project.own?(Project.real(path))
    rescue SystemCallError
      false
    end
  end
end
