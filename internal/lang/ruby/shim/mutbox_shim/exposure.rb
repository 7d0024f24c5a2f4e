# frozen_string_literal: true

module MutboxShim
  # Spots the ways in which tests see the project's files, and not the code that is loaded.
  class Exposure
    READERS = { IO.singleton_class => %i[read binread readlines foreach], File.singleton_class => %i[open new],
                Kernel => %i[open] }.freeze
    STARTERS = { Kernel => %i[system spawn `], Kernel.singleton_class => %i[system spawn `],
                 Process.singleton_class => %i[spawn], IO.singleton_class => %i[popen] }.freeze
    # These read source only to word a message.
    BYSTANDERS = %r{/(rspec/(core|support)|error_highlight|power_assert)/}.freeze
    MAY_RUN_PROJECT = %r{\b(ruby|bundle|rake|rspec|rails|make)(\b|\d)|\.(rb|sh)\b|(\A|\s|\./)(bin|exe)/}.freeze
    HARMLESS = /\A(git|g?diff)\b/.freeze

    # calls, if given, is told at once of each sign that methods may run where it cannot see them.
    def initialize(calls)
      @calls = calls
      @read = []
      @started = 0
      READERS.each { |owner, names| names.each { |name| wrap(owner, name, method(:note_read)) } }
      STARTERS.each { |owner, names| names.each { |name| wrap(owner, name, method(:note_start)) } }
    end

    # Returns what is new: the targets that were read, and the number of programs that may have run the project.
    def take
      [@read.uniq, @started].tap do
        @read = []
        @started = 0
      end
    end

    private

    # A prepended module would get in the way of tests that replace these methods.
    def wrap(owner, name, note)
      original = owner.instance_method(name)
      hidden = owner.private_method_defined?(name)
      MutboxShim.quietly do
        owner.define_method(name) do |*arguments, &block|
          note.call(arguments)
          original.bind_call(self, *arguments, &block)
        end
      end
      owner.send(:ruby2_keywords, name)
      owner.send(:private, name) if hidden
    end

    def note_read(arguments)
      path = arguments.first.respond_to?(:to_path) ? arguments.first.to_path : arguments.first
      return unless path.is_a?(String) && path.b.end_with?('.rb') && Project.code?(real = Project.real(path))
      return if caller_locations(3, 1).first&.path&.match?(BYSTANDERS)

      @calls&.unseen
      @read << Project.targets[real] if Project.targets[real]
    end

    def note_start(arguments)
      command = arguments.flatten.grep_v(Hash).join(' ').scrub
      return if command.match?(HARMLESS)

      @calls&.unseen
      @started += 1 if command.match?(MAY_RUN_PROJECT) || command.include?("#{Project::ROOT}/")
    end
  end
end
