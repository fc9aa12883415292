# Migrates db/migrate "up" or "down".  A prefix must not change the tables that a migration names.
require "logger"
require "active_record"

ActiveRecord::Base.establish_connection(adapter: "postgresql", database: ENV.fetch("PGDATABASE"))
ActiveRecord::Base.table_name_prefix = "tool_"
context = ActiveRecord::Base.connection.migration_context
ARGV.fetch(0) == "up" ? context.migrate : context.rollback
