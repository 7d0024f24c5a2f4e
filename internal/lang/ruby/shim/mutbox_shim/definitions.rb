# frozen_string_literal: true

module MutboxShim
  # Knows which modules hold each method of the targets. An alias and module_function each make a further holder.
  class Definitions
    # Modules may replace any of these with methods of their own.
    ASK = %i[instance_method public_instance_methods protected_instance_methods private_instance_methods
             define_method public protected private singleton_class frozen? singleton_class? prepend]
          .to_h { |name| [name, Module.instance_method(name)] }.freeze

    def self.ask(owner, question, *arguments)
      ASK.fetch(question).bind_call(owner, *arguments)
    end

    # Looks past the modules that are prepended.
    def self.own_method(owner, name)
      method = ask(owner, :instance_method, name)
      method = method.super_method while method && !method.owner.equal?(owner)
      method
    rescue NameError
      nil
    end

    # Goes before a project's hooks, which have seen each method once and should not see it again.
    module Muted
      private

      %i[method_added singleton_method_added].each do |hook|
        define_method(hook) { |name| super(name) unless Thread.current[:mutbox_defining] }
      end
    end

    # One name under which a module has a method.
    Holder = Struct.new(:owner, :name, :visibility, :original) do
      def define(method)
        Thread.current[:mutbox_defining] = true
        MutboxShim.quietly { Definitions.ask(owner, :define_method, name, method) }
        Definitions.ask(owner, visibility, name)
      ensure
        Thread.current[:mutbox_defining] = nil
      end

      # A test may have replaced the method, or frozen the module.
      def intact?
        !Definitions.ask(owner, :frozen?) && Definitions.own_method(owner, name)&.source_location == original.source_location
      end

      def mute_hooks
        singleton = Definitions.ask(owner, :singleton_class?)
        host = singleton ? owner : Definitions.ask(owner, :singleton_class)
        hook = Definitions.ask(host, :instance_method, singleton ? :singleton_method_added : :method_added)
        Definitions.ask(host, :prepend, Muted) if hook.source_location
      end
    end

    def initialize
      @holders = {}
      modules = ObjectSpace.each_object(Module).to_a
      plain = modules.reject { |owner| Definitions.ask(owner, :singleton_class?) }
      all = {}.compare_by_identity
      (modules + plain.map { |owner| Definitions.ask(owner, :singleton_class) }).each { |owner| all[owner] = true }
      all.each_key { |owner| add(owner) }
    end

    def holders(function)
      found = find(function)
      raise Unswitchable, 'its method is not loaded, or is wrapped by another' if found.empty?
      raise Unswitchable, 'its class is frozen, or its method was replaced' unless found.all?(&:intact?)
      # Where super goes from a copy of a method depends on how the copy was made.
      raise Unswitchable, 'its method calls super, and has copies' if function[:super] && !one_place?(found)

      found.each(&:mute_hooks)
    end

    # The file's path as its code knows it.
    def path(function)
      find(function).first.original.source_location.first
    end

    private

    def find(function)
      @holders.fetch(function.values_at(:file, :line), []).select { |holder| holder.original.original_name.to_s == function[:name] }
    end

    def one_place?(holders)
      holders.size == 1 && holders.first.name == holders.first.original.original_name
    end

    def add(owner)
      %i[public protected private].each do |visibility|
        Definitions.ask(owner, :"#{visibility}_instance_methods", false).each do |name|
          method = Definitions.own_method(owner, name)
          path, line = method&.source_location
          file = path && Project.target(path)
          (@holders[[file, line]] ||= []) << Holder.new(owner, name, visibility, method) if file
        end
      end
    end
  end
end
