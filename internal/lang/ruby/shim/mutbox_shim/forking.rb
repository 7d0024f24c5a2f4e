# frozen_string_literal: true

module MutboxShim
  # The server's side of the supervisor's protocol, and what keeps its children alike. See sandbox.Job.
  class Forking
    SOCKET = 3
    # Timeout and concurrent-ruby's pools start their threads again after a fork, and its other thread only frees memory.
    DISPENSABLE_THREAD = %r{@Timeout |/concurrent/(atomic/ruby_thread_local_var|executor/ruby_thread_pool_executor)\.rb}.freeze

    def initialize
      @seed = current_seed
      @first_connections = connections
    end

    def take_socket
      @socket = IO.for_fd(SOCKET, 'r+b')
      @socket.sync = @socket.close_on_exec = true
    end

    # Why children of this process would not start alike, if they would not.
    def obstacle
      # A new thread may not have had its turn yet, in which to mark itself or to end.
      (Forking.threads - [Thread.current]).each { |thread| thread.join(0.05) if thread.status == 'run' }
      return 'a thread starts before the tests do, and would not survive a fork' if Forking.threads.size > 1

      disconnect_databases unless (connections - @first_connections).empty?
      'a pipe or a socket is opened before the tests start, and forks would share it' unless (connections - @first_connections).empty?
    end

    # Leaves out those that a fork does not miss. Rails marks its own.
    def self.threads
      Thread.list.reject { |thread| thread.thread_variable_get(:fork_safe) || thread.inspect.match?(DISPENSABLE_THREAD) }
    end

    # Returns the request in each child. The parent never returns.
    def fork_per_request
      seed = current_seed
      files = open_files
      GC.start
      @socket.write("ready\n")
      while (line = @socket.gets("\n"))
        child = Process.fork or return become_child(seed, line)
        @socket.write("pid #{child}\n")
        status = Process.wait2(child).last
        files.each { |file, offset| file.sysseek(offset) }
        @socket.write("status #{status.to_i}\n")
      end
      Process.exit!(0)
    end

    private

    def current_seed
      (Random.respond_to?(:seed) ? Random : Random::DEFAULT).seed
    end

    # Ruby draws a new seed in each child, which would undo one that the project has set.
    def become_child(seed, line)
      @socket.close
      Process.setsid
      srand(seed) unless seed == @seed
      line
    end

    # Active Record connects again when it is next used.
    def disconnect_databases
      return unless defined?(::ActiveRecord) && !::ActiveRecord.autoload?(:Base) && defined?(::ActiveRecord::Base)

      handler = ::ActiveRecord::Base.connection_handler
      pools = handler.respond_to?(:each_connection_pool) ? handler.to_enum(:each_connection_pool) : handler.connection_pool_list
      pools.each(&:disconnect!)
    end

    def descriptors
      Dir.children('/dev/fd').map(&:to_i).map do |number|
        io = IO.for_fd(number, autoclose: false)
        [io, io.stat]
      rescue SystemCallError, ArgumentError
        nil # the listing's own, or one that Ruby keeps for itself
      end.compact
    end

    def connections
      descriptors.select { |_, status| status.pipe? || status.socket? }.map { |_, status| [status.dev, status.ino] }
    end

    # Children share these offsets with the parent, and so with each other. They would also each write its buffers.
    def open_files
      ObjectSpace.each_object(IO) do |io|
        io.flush unless io.closed?
      rescue IOError, SystemCallError
        next
      end
      descriptors.select { |_, status| status.file? }.map { |file, _| [file, file.sysseek(0, IO::SEEK_CUR)] }
    end
  end
end
