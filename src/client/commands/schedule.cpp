// The commands that have a run take place each night.

#include <filesystem>
#include <sstream>

#include "client/commands/commands.h"
#include "client/commands/listing.h"
#include "client/output.h"

namespace spind::client {
namespace {

// Cron takes a percent sign for the end of the command, even in quotes.  What it makes of a
// backslash before another one or before a percent sign varies, so a quote follows each.
std::string crontab_word(std::string_view text) {
  if (text.find('\n') != text.npos) throw Failure{"a crontab cannot hold a name with a line break"};
  std::string word;
  while (!text.empty()) {
    const std::size_t length = std::min(text.find('\\'), text.size() - 1) + 1;
    word += shell_word(std::string(text.substr(0, length)));
    text.remove_prefix(length);
  }
  return replaced(word, "%", R"(\%)");
}

void check_times(const std::string& times) {
  std::istringstream words(times);
  std::size_t fields = 0;
  for (std::string word; words >> word;) ++fields;
  if (fields == (times.starts_with('@') ? 1 : 5) && times.find('\n') == times.npos) return;
  throw Failure{subst(R"(invalid schedule: "%s")", times),
                "Give minute, hour, day, month and weekday: '0 3 * * *' is every day at 03:00."};
}

// Cron passes on none of the environment, so the line names all that it needs, but no password.
std::string crontab_line(Service& service, const Options& run, const std::string& times) {
  check_times(times);
  const app::Arguments arguments = arguments_of(service, run);
  service.check_arguments(arguments);
  Strings words{"spind", "discover", "--quiet", "--output=/dev/null"};
  words.push_back("--dbname=" + service.connection().without_secrets());
  words.push_back("--state=" + std::filesystem::absolute(service.state_path().value()).string());
  const std::string_view left_out =
      " dbname host port username password no-password quiet state format output schema label ";
  for (const Options::Given& option : run.given) {
    if (left_out.find(' ' + option.name + ' ') != left_out.npos) continue;
    const bool is_flag = option.name == "nested" || option.name == "include-empty";
    words.push_back("--" + option.name + (is_flag ? "" : '=' + option.value));
  }
  Strings names = arguments.tables ? run.values("table") : arguments.schemas;
  std::ranges::sort(names);
  words.push_back("--label=" + arguments.label.value_or(join(names, ",") + " nightly"));
  if (!arguments.tables) {
    for (const std::string& schema : names) words.push_back("--schema=" + schema);
  }
  return subst("%s %s\n", times, join(spell_each(words, crontab_word), " "));
}

Cell cache_limit_in(const Options& options) {
  Cell limit;
  for (const std::string& setting : options.values("set")) {
    const std::size_t equals = setting.find('=');
    if (lower_case(trimmed(setting.substr(0, equals))) != "spind.cache_limit") {
      throw Failure{"of the settings of --set, a job takes only spind.cache_limit",
                    "Give the others to its role, with ALTER ROLE ... SET."};
    }
    limit = trimmed(setting.substr(equals + 1));
  }
  return limit;
}

Failure without_extension(const char* hint) {
  return {"without the extension, runs are scheduled in your crontab", hint};
}

}  // namespace

int schedule(Service& service, const Options& options) {
  Options run = options;
  std::optional<std::string> times;
  if (!run.arguments.empty()) {
    times = trimmed(run.arguments.front());
    run.arguments.erase(run.arguments.begin());
  } else {
    options.allow_only("format output label");
  }
  Scheduler* scheduler = service.scheduler();
  if (scheduler == nullptr) {
    if (!times) {
      throw without_extension(R"("spind schedule '0 3 * * *'" prints the line for it, and )"
                              R"("spind metrics" tells when the last run succeeded.)");
    }
    print(options, crontab_line(service, run, *times));
    throw without_extension(
        R"(Add that line with "crontab -e", and keep any password in ~/.pgpass.)");
  }
  if (times) scheduler->schedule(*times, arguments_of(service, run), cache_limit_in(options));
  Rows jobs = scheduler->schedules();
  if (options.has("label"))
    jobs.keep_if([&](const Row& job) { return job["label"] == options.text("label"); });
  return print(options, render(options, jobs,
                               {"label", "schedule", "role", "status", "last_success", "error"},
                               "No run is scheduled."));
}

int unschedule(Service& service, const Options& options) {
  Scheduler* scheduler = service.scheduler();
  if (scheduler == nullptr) throw without_extension(R"(Remove the line with "crontab -e".)");
  scheduler->unschedule(options.arguments[0]);
  return kSuccess;
}

}  // namespace spind::client
