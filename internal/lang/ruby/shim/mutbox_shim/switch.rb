# frozen_string_literal: true

require_relative 'definitions'

module MutboxShim
  # Turns a mutant on in a loaded process, by defining its method again. That adds no frame to the stack.
  #
  # Two checks keep this true to a changed file. The method's own text must compile here to the code that is loaded.
  # And while a mutant is on, the process ends if that code still runs, as through a Method or a block that was kept.
  class Switch
    Code = RubyVM::InstructionSequence
    # What comes before this place in Code#to_a names the file and the columns.
    FIRST_LINE_AT = 8

    def initialize(calls)
      @calls = calls
      @scopes = Hash.new { |all, place| all[place] = [] }
      @faithful = {}
      @mutated = {}
      @on = nil
      @opening = TracePoint.new(:class) do |opened|
        file = Project.target(opened.path)
        @scopes[[file, opened.lineno]] << opened.binding if file
      end
      @opening.enable
    end

    # Finds the targets' methods, once all are loaded. The block must end the process.
    def survey(&give_up)
      @opening.disable
      @definitions = Definitions.new
      @give_up = give_up
    end

    # Leaves the step's mutant on, and no other.
    def to(step)
      return if @on && @on.first == step[:mutant]

      off
      on(step[:mutant], step[:function]) if step[:mutant]
    end

    private

    def on(mutant, function)
      raise Unswitchable, 'it is in no method that can be defined again' unless function

      holders = @definitions.holders(function)
      loaded = Code.of(holders.first.original)
      raise Unswitchable, 'its method compiles otherwise outside its file' unless faithful?(function, loaded)

      mutated = @mutated[mutant] ||= compile(function, function[:mutated])
      alarm = TracePoint.new(:call, :b_call) { @give_up.call('the old code of its method is still in use') }
      alarm.enable(target: loaded)
      holders.each { |holder| holder.define(mutated) }
      @on = [mutant, holders, alarm]
      # Its new code is not followed.
      @calls&.share(Calls.name_of(Project.targets.key(function[:file]), function[:name]))
    end

    def off
      _, holders, alarm = @on
      @on = nil
      alarm&.disable
      holders&.each { |holder| holder.define(holder.original) }
    end

    def faithful?(function, loaded)
      @faithful.fetch(loaded) { @faithful[loaded] = shape(Code.of(compile(function, function[:text])).to_a) == shape(loaded.to_a) }
    end

    def shape(code)
      return code unless code.is_a?(Array)

      (code.first == 'YARVInstructionSequence/SimpleDataFormat' ? code.drop(FIRST_LINE_AT) : code).map { |part| shape(part) }
    end

    # The method is made in the body of its class, for its constants, but in a module of its own. Any class can take it from there.
    def compile(function, text)
      path = @definitions.path(function)
      source = "#{function[:header]}::Module.new { #{text}\n}"
      home = MutboxShim.quietly { scope(function).eval(source, path, function[:line] - function[:header].count("\n")) }
      home.instance_method((home.instance_methods(false) + home.private_instance_methods(false)).first)
    rescue SyntaxError
      raise Unswitchable, 'its method does not compile outside its file'
    end

    def scope(function)
      return TOPLEVEL_BINDING unless function[:scope]

      scopes = Range.new(*function[:scope]).flat_map { |line| @scopes[[function[:file], line]] }
      scopes.size == 1 ? scopes.first : raise(Unswitchable, 'the body of its class has not run exactly once')
    end
  end
end
