// The spind command: it picks a command and a service to do its work, and reports any failure.

#include <csignal>
#include <cstdint>
#include <exception>

#include "client/assets.h"
#include "client/commands/commands.h"
#include "client/output.h"
#include "client/services/choice.h"

namespace spind::client {
namespace {

struct Command {
  std::string_view name;
  int (*run)(Service&, const Options&);
  const char* usage;
  size_t min_arguments;
  size_t max_arguments;
  std::string_view options;  // besides those of every command; see options.cpp
};

constexpr std::string_view kFilters = "label table confidence status decision";

// Each command is also described in help.txt, spind.1 and docs/command.md.
constexpr Command kCommands[] = {
    {"discover", discover, "[SCHEMA...]", 0, SIZE_MAX,
     "format output label schema table threshold max-arity search nulls duplicates compare "
     "exclude include-empty nested no-store jobs"},
    {"suggest", suggest, "[ID...]", 0, SIZE_MAX, "format output FILTERS"},
    {"explain", explain, "ID | TABLE COLUMNS [PARENT [COLUMNS]]", 1, 4, "format output"},
    {"orphans", orphans, "ID", 1, 1, "format output max-rows all-rows"},
    {"ddl", ddl, "[ID...]", 0, SIZE_MAX,
     "format output FILTERS on-delete deferred no-deferred no-index"},
    {"fix", fix, "ID correct|set-null|delete|insert-parent", 2, 2, "format output"},
    {"undo", undo, "ID", 1, 1, "format output"},
    {"recount", recount, "ID", 1, 1, "format output"},
    {"accept", accept, "[ID...]", 0, SIZE_MAX, "FILTERS note"},
    {"reject", reject, "[ID...]", 0, SIZE_MAX, "FILTERS note"},
    {"declare", declare, "TABLE COLUMNS PARENT [COLUMNS]", 3, 4, "format note"},
    {"retract", retract, "[ID...]", 0, SIZE_MAX, "FILTERS"},
    {"import", import_decisions, "FILE | -", 1, 1, ""},
    {"check", check, "", 0, 0, "format output label max-orphans max-growth jobs"},
    {"metrics", metrics, "", 0, 0, "output"},
    {"schedule", schedule, "['0 3 * * *' [SCHEMA...]]", 0, SIZE_MAX,
     "format output label schema table threshold max-arity search nulls duplicates compare "
     "exclude include-empty nested"},
    {"unschedule", unschedule, "LABEL", 1, 1, ""},
    {"changes", changes, "", 0, 0, "format output label"},
    {"list", list, "WHAT", 0, 1, "format output label"},
    {"export", export_keys, "FORMAT [ID...]", 0, SIZE_MAX, "format output FILTERS around"},
    {"report", report, "-o FILE", 0, 0, "output label values"},
    {"index", index_schemas, "[SCHEMA...]", 0, SIZE_MAX, "format output schema force"},
    {"joinable", joinable, "TABLE COLUMNS", 2, 2, "format output top"},
    {"search", search, "JSON | FILE | --table=TABLE", 0, 1, "format output table top"},
};

const Command& checked_command(const Options& options) {
  if (options.command.empty()) fail_usage("no command given");
  for (const Command& command : kCommands) {
    if (command.name != options.command) continue;
    options.allow_only(replaced(command.options, "FILTERS", kFilters));
    const size_t count = options.arguments.size();
    const std::string usage = "Usage: spind " + options.command + " [-d DATABASE] [OPTION...]" +
                              (*command.usage != '\0' ? " " : "") + command.usage;
    if (count < command.min_arguments) throw Failure{"too few arguments", usage};
    if (count > command.max_arguments) {
      throw Failure{"unexpected argument \"" + options.arguments[command.max_arguments] + '"',
                    usage};
    }
    const std::string format = options.format();
    if (command.name != "export" && format != "text" && format != "json" && format != "csv") {
      fail_usage("format \"" + format + "\" is none of text, json and csv");
    }
    return command;
  }
  fail_usage("unknown command \"" + options.command + '"');
}

int run(int argc, char** argv) {
  const Options options = parse_options(argc, argv);
  if (options.has("help") || options.command == "help") {
    write_output(nullptr, assets::help_txt);
    return kSuccess;
  }
  if (options.has("version")) {
    write_output(nullptr, std::string("spind ") + assets::version + '\n');
    return kSuccess;
  }
  const Command& command = checked_command(options);
  Connection connection(options);
  return command.run(*choose_service(connection, options), options);
}

}  // namespace
}  // namespace spind::client

int main(int argc, char** argv) {
  using namespace spind::client;
  try {
    return run(argc, argv);
  } catch (const Failure& failure) {
    say("error", failure);
  } catch (const Interrupted& interrupted) {
    say("error", {"cancelled"});
    // Dying of the signal tells a calling shell to stop its script too.
    std::raise(interrupted.signal);
  } catch (const std::exception& error) {
    say("error", {error.what()});
  }
  return kFailed;
}
