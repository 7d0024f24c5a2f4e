# frozen_string_literal: true

module MutboxShim
  # The files that the baseline loads after the fork. Later servers do some of that work before they fork.
  class Loads
    # Loading these early changes nothing for the project. Minitest's autorun would change the order of at_exit hooks.
    FRAMEWORK = %r{/lib/(rspec/(core|support|expectations|matchers|mocks)|minitest)(\.rb\z|/(?!autorun|.*_plugin))}.freeze
    TESTS = %r{/(spec|test)/}.freeze
    BARE_REQUIRE = /\Arequire(_relative)?[ (]+(["'])[^"'#]+\2\)?\s*(#.*)?$/.freeze

    # parent is the load that caused this one, and by_test says that the tests had started.
    # guarded says that a mutant could keep the file from loading.
    Load = Struct.new(:path, :parent, :by_test, :nested, :guarded)

    def initialize
      @all = []
      @lines = {}
      @current = nil
    end

    def around(path, lazy:)
      load = Load.new(path, @current, lazy, [], caller_locations.any? { |frame| guard?(frame) })
      @all << load
      outer = load
      outer.nested << path while (outer = outer.parent)
      @current = load
      yield
    ensure
      @current = load.parent
    end

    def outermost?
      @current.nil?
    end

    def to_h
      required = $LOADED_FEATURES.to_h { |path| [Project.real(path), true] }
      lists = { loaded: @all, libraries: libraries.select { |load| required[load.path] },
                lazy: lazy.select { |load| required[load.path] }, alone: @all.select { |load| !load.by_test && load.nested.empty? } }
      lists.transform_values { |loads| loads.map { |load| Project.relative(load.path) }.uniq }
    end

    private

    # Of a target's lines, only a bare require at the top level runs whatever the mutant.
    def guard?(frame)
      path = frame.absolute_path
      return false unless path && Project.target(path)

      @lines[path] ||= READ.call(path).delete_prefix("\uFEFF".b).lines
      !frame.label.start_with?('<') || !@lines[path][frame.lineno - 1].to_s.match?(BARE_REQUIRE)
    rescue SystemCallError
      true
    end

    # Bundler must choose the gems before any is loaded. A library that a mutant could lose must not be there in advance,
    # and so neither may a later one, which could require it too. Lazy needs no such care, as a fresh child proves each survivor.
    def libraries
      return [] if @all.any? { |load| load.path.end_with?('/bundler/setup.rb', '/bundler.rb') }

      @all.take_while { |load| !(load.guarded && library?(load)) }
          .select { |load| neutral?(load) && !(load.parent && library?(load.parent) && !load.parent.path.end_with?('/autorun.rb')) }
    end

    def neutral?(load)
      (load.path.match?(FRAMEWORK) || load.path.start_with?(RbConfig::CONFIG['rubylibdir'])) && library?(load) &&
        load.nested.none? { |path| Project.own?(path) }
    end

    def library?(load)
      !Project.own?(load.path)
    end

    def lazy
      @all.select { |load| load.by_test && !load.parent && (library?(load) || !"/#{Project.relative(load.path)}".match?(TESTS)) }
    end
  end
end
