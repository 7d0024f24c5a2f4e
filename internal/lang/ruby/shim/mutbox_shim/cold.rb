# frozen_string_literal: true

require_relative 'recorder'

module MutboxShim
  # The session of a process on the plain path. The framework runs as it would, and the shim only names its tests.
  class Cold
    attr_reader :recorder

    def initialize(channel)
      @channel = channel
      @recorder = @reporter = nil
      pid = PID.call
      at_exit { report_outsider if PID.call == pid && !@reporter } if ENV.key?('MUTBOX_DESCRIBE')
    end

    # Whether the reporter is the first of this process. Frameworks that test themselves make further ones.
    def follows?(reporter, framework)
      # The programs that tests start do not find the variable, and so neither report nor serve.
      if !@reporter && ENV.delete('MUTBOX_ROOT')
        @reporter = reporter
        begin_run(framework)
      end
      @reporter.equal?(reporter)
    end

    # Is given the framework's run of the whole suite.
    def run(_adapter)
      yield
    end

    private

    def begin_run(framework)
      ENV.delete('MUTBOX_DESCRIBE')
      @channel.claim
      @recorder = Recorder.new(@channel, { describe: true, keep_going: !ENV.delete('MUTBOX_STOP') })
      @recorder.name_runner(framework)
    end

    # A process that runs no tests that we know, such as Rake's or Cucumber's, may still depend on the targets.
    def report_outsider
      @channel.claim
      @channel.event('load', Project.loaded_targets.map { |file| Hit.at(file, Hit::READ_AS_TEXT) })
    end
  end
end
