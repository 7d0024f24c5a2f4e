# frozen_string_literal: true

module MutboxShim
  # The files that the baseline loads after the fork. Later servers do some of that work before they fork.
  class Loads
    # Loading these early changes nothing for the project. Minitest's autorun would change the order of at_exit hooks.
    FRAMEWORK = %r{/lib/(rspec/(core|support|expectations|matchers|mocks)|minitest)(\.rb\z|/(?!autorun|.*_plugin))}.freeze
    TESTS = %r{/(spec|test)/}.freeze

    # parent is the load that caused this one, and by_test says that the tests had started.
    Load = Struct.new(:path, :parent, :by_test, :nested)

    def initialize
      @all = []
      @current = nil
    end

    def around(path, lazy:)
      load = Load.new(path, @current, lazy, [])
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

    # Bundler must choose the gems before any is loaded.
    def libraries
      return [] if @all.any? { |load| load.path.end_with?('/bundler/setup.rb', '/bundler.rb') }

      @all.select { |load| neutral?(load) && !(load.parent && library?(load.parent) && !load.parent.path.end_with?('/autorun.rb')) }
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
