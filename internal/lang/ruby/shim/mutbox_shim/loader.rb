# frozen_string_literal: true

module MutboxShim
  # Stands between Ruby and each file that it loads.
  class Loader
    Code = RubyVM::InstructionSequence

    # The real paths of the project's files that have loaded.
    attr_reader :own
    # If set, this is called with each file's path, and loads it by yielding.
    attr_writer :around

    # The block is called before each file loads.
    def initialize(keep_targets:, calls: nil, &before)
      @calls = calls
      @keeps = keep_targets ? :targets : nil
      @before = before
      @own = []
      @kept = []
      @compiled = {}
      @left_out = {}
      @tracer = @around = @partial = nil
      loader = self
      hook = Module.new { define_method(:load_iseq) { |path| loader.code_of(path) || (super(path) if defined?(super)) } }
      Code.singleton_class.prepend(hook)
    end

    # Keeps the code of all the project's files, and not only of targets, so that it can be traced later.
    def keep_own_files
      @keeps = :own
    end

    # Returns a file's code, or nil if Ruby is to compile it as usual.
    def code_of(path)
      real = Project.real(path)
      @before.call(real)
      return nothing.tap { @partial = true } if @left_out[real]

      @own << real if Project.own?(real)
      traced = @keeps == :own ? Project.own?(real) : (@keeps || @tracer) && Project.target(real)
      code = precompiled(path) || followed(path, (compile(path) if traced || @around))
      (@tracer ? @tracer.watch(real, code) : @kept << [real, code]) if traced
      return code unless @around

      @around.call(real) { code.eval }
      nothing
    end

    def trace(tracer)
      @tracer = tracer
      @kept.each { |path, code| tracer.watch(path, code) }
    end

    # These test files have none of the tests to run.
    def leave_out(paths)
      @left_out = paths.to_h { |path| [path, true] }
    end

    # Another hook, such as Bootsnap's, may have loaded a file before this one could.
    def missed_code?
      ([$PROGRAM_NAME, *$LOADED_FEATURES].map { |path| Project.real(path) } - @own).any? { |path| Project.code?(path) }
    end

    def partial?
      @partial
    end

    # A file that cannot load yet is left for the test that needs it.
    def preload(paths)
      paths.each do |path|
        require path
      rescue ScriptError, StandardError
        next
      end
    end

    def precompile(paths)
      (paths - $LOADED_FEATURES).each do |path|
        @compiled[path] = [Project.own?(path) && READ.call(path), followed(path, compile(path))]
      rescue ScriptError, StandardError
        next
      end
    end

    def compile(path)
      MutboxShim.quietly { Code.compile_file(path) }
    end

    private

    # Takes nil for code that Ruby would compile.
    def followed(path, code)
      return code unless @calls && Project.code?(real = Project.real(path))

      (code || compile(path)).tap { |compiled| @calls.follow(real, compiled) }
    end

    # A mutant or a test may have changed a file of the project since.
    def precompiled(path)
      text, code = @compiled.delete(path)
      code if code && (!text || text == READ.call(path))
    end

    def nothing
      @nothing ||= Code.compile('')
    end
  end
end
