# frozen_string_literal: true

module MutboxShim
  # Watches what the project's modules, constants and global variables hold, and puts that back. It follows arrays,
  # hashes, strings and the project's own objects. What a library's objects or a closure hold is not seen.
  class State
    MAX_OBJECTS = 20_000
    OF = %i[class frozen? instance_variables instance_variable_get instance_variable_set remove_instance_variable]
         .to_h { |name| [name, Kernel.instance_method(name)] }.freeze
    CONTAINERS = [Array, Hash, String].to_h { |kind| [kind, kind.instance_method(:replace)] }.freeze
    NONE = [].freeze
    TRANSPARENT = %w[Set OpenStruct].freeze

    # The variables of one object, or of one other kind: how to list, read, write and remove them.
    Variables = Struct.new(:label, :list, :get, :set, :remove, :saved) do
      def save
        self.saved = list.call.to_h { |name| [name, get.call(name)] }
        @names = saved.keys
        @values = saved.values
        saved
      end

      def changed
        names = list.call
        return NONE if names == @names && (names.empty? || State.same?(@values, names.map { |name| get.call(name) }))

        differing = names.reject { |name| saved.key?(name) && OF_IDENTITY.bind_call(saved[name], get.call(name)) }
        differing.empty? && names.size == saved.size ? differing : differing | (saved.keys - names)
      end

      def restore
        changed.each { |name| saved.key?(name) ? set.call(name, saved[name]) : remove.call(name) }
      end
    end
    OF_IDENTITY = BasicObject.instance_method(:equal?)

    # Comparing runs the project's code only for an item that has been replaced, and a mutant may make that raise.
    def self.same?(copy, container)
      copy == container
    rescue StandardError, SystemStackError
      false
    end

    def initialize(loader)
      @loader = loader
      @opened = {}.compare_by_identity
      @words = {}
      @fixtures = []
      @pending = []
      @rewindable = @files = nil
      TracePoint.new(:class) do |opened|
        path = Project.real(opened.path)
        (@opened[opened.self] ||= []) << path if Project.own?(path)
      end.enable
    end

    # The names under which the watched values are held.
    attr_reader :names

    def current?
      @files == @loader.own.size
    end

    def snapshot
      @roots = MutboxShim.quietly { roots } unless current?
      @files = @loader.own.size
      @seen = {}.compare_by_identity
      @containers, @copies, @labels, @variables = Array.new(4) { [] }
      @names = {}
      queue = @roots + watch(@globals.dup) + @fixtures.map { |name, value| [value, "before(:all).#{name}", name] }
      visit(*queue.shift, queue) until queue.empty? || @seen.size >= MAX_OBJECTS
      # The first one in a warm server is what its children go back to.
      @rewindable = [@containers, @copies, @variables] if @rewindable.nil?
    end

    # Also watches what a group's hooks have made for its tests.
    def follow(fixtures)
      @fixtures = fixtures
      snapshot
    end

    # Leaves out what a block changes, such as the loading of a file.
    def ignoring
      @pending |= changes
      yield
    ensure
      snapshot unless current? && changes.empty?
    end

    # The labels of what has changed since the last call.
    def take_changes
      found = changes
      snapshot unless found.empty? && current?
      (found | @pending).tap { @pending = [] }
    end

    # Returns false if something cannot be put back.
    def rewind
      containers, copies, variables = @rewindable
      differing(containers, copies).each { |at| CONTAINERS[copies[at].class].bind_call(containers[at], copies[at]) }
      variables.each(&:restore)
      true
    rescue StandardError
      false
    end

    private

    def changes
      differing(@containers, @copies).map { |at| @labels[at] } |
        @variables.flat_map { |variables| variables.changed.map { |name| "#{variables.label}.#{name}" } }
    end

    def differing(containers, copies)
      State.same?(copies, containers) ? [] : copies.each_index.reject { |at| State.same?(copies[at], containers[at]) }
    end

    def roots
      files = @loader.own.uniq
      @class_variables = files.any? { |path| words(path)[:class_variables].any? }
      @spelled = files.flat_map { |path| words(path)[:variables] }.to_h { |name| [name, true] }
      modules = @opened.map { |owner, _| [owner, NAME_OF.bind_call(owner) || 'singleton', nil] }
      constants = @opened.to_a.push([Object, files]).flat_map { |owner, paths| constants_of(owner, paths) }
      @globals = globals(files.flat_map { |path| words(path)[:globals] }.uniq - %i[$stdin $stdout $stderr])
      modules + constants
    end

    # What a file spells. Only such constants and globals can be the project's own.
    def words(path)
      @words[path] ||= begin
        text = READ.call(path)
        { constants: text.scan(/\b([A-Z]\w*)\s*(?:\|\|)?=[^=~>]/).flatten.uniq, globals: text.scan(/\$[a-z]\w+/).uniq.map(&:to_sym),
          class_variables: text.scan(/@@\w|class_variable_set|[cm]attr_/),
          variables: text.scan(/[@:]([a-z_]\w*)/).flatten.uniq.map { |name| :"@#{name}" } }
      rescue SystemCallError
        Hash.new([].freeze)
      end
    end

    def constants_of(owner, paths)
      paths.uniq.flat_map { |path| words(path)[:constants] }.uniq.map do |name|
        next unless owner.const_defined?(name, false) && !owner.autoload?(name)

        value = Module.instance_method(:class_eval).bind_call(owner, name)
        [value, "#{NAME_OF.bind_call(owner)}::#{name}", name]
      end.compact
    end

    def globals(names)
      readers = names.to_h { |name| [name, TOPLEVEL_BINDING.eval("-> { #{name} if defined?(#{name}) }")] }
      write = ->(name, value) { TOPLEVEL_BINDING.eval("->(value) { #{name} = value }").call(value) }
      Variables.new('global', -> { names }, ->(name) { readers[name].call }, write)
    end

    def visit(value, label, name, queue)
      return if @seen.key?(value)

      @names[name.to_s.delete('@$')] = true if name
      case value
      when nil, true, false, Numeric, Symbol, Regexp then return
      when String then keep(value, String.new, label)
      when Array then queue.concat(keep(value, [], label).map { |item| [item, label, nil] })
      when Hash then queue.concat(keep(value, {}, label).values.map { |item| [item, label, nil] })
      when Module then queue.concat(watch_module(value, label)) if @opened.key?(value) || name.is_a?(String)
      else queue.concat(watch_object(value, label))
      end
      @seen[value] = true
    end

    def keep(container, copy, label)
      copy.replace(container)
      unless OF[:frozen?].bind_call(container)
        @containers << container
        @copies << copy
        @labels << label
      end
      copy
    end

    def watch_object(object, label)
      kind = OF[:class].bind_call(object)
      return watch(members(object, label)) if Struct === object # rubocop:disable Style/CaseEquality
      return [] unless @opened.key?(kind) || TRANSPARENT.include?(NAME_OF.bind_call(kind))

      watch(instance_variables_of(object, label))
    end

    # A library keeps its own variables in a module that the project reopens, and in its subclasses, such as a model's columns.
    def watch_module(owner, label)
      variables = instance_variables_of(owner, label)
      if shared_with_library?(owner)
        all = variables.list
        variables.list = -> { all.call.select { |name| @spelled[name] } }
      end
      watch(variables) + (@class_variables ? watch(class_variables_of(owner, label)) : [])
    end

    def class_variables_of(owner, label)
      list, *rest = %i[class_variables class_variable_get class_variable_set remove_class_variable]
                    .map { |name| Module.instance_method(name).bind(owner) }
      Variables.new(label, -> { list.call(false) }, *rest)
    end

    def shared_with_library?(owner)
      name = NAME_OF.bind_call(owner)
      return true if name && !Project.own?(Project.real(Object.const_source_location(name)&.first || ''))

      owner.is_a?(Class) && !owner.singleton_class? && inherits_from_library?(owner)
    rescue NameError
      false
    end

    def inherits_from_library?(owner)
      base = owner.superclass
      base = base.superclass while @opened.key?(base) && base != Object
      ![Object, BasicObject, nil].include?(base)
    end

    def instance_variables_of(object, label)
      Variables.new(label, *%i[instance_variables instance_variable_get instance_variable_set remove_instance_variable]
        .map { |name| OF[name].bind(object) })
    end

    def members(struct, label)
      Variables.new(label, *%i[members [] []=].map { |name| Struct.instance_method(name).bind(struct) })
    end

    def watch(variables)
      @variables << variables
      variables.save.map { |name, value| [value, "#{variables.label}.#{name}", name] }
    end
  end
end
