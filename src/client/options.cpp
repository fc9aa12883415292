#include "client/options.h"

#include <getopt.h>
#include <libpq-fe.h>

#include <cstdlib>

#include "client/failure.h"

namespace spind::client {
namespace {

enum class Takes { kNothing, kText, kCount, kCountOrAll, kShare, kJobs, kSetting, kPath };

struct Known {
  const char* name;
  Takes takes;
  char letter = '\0';
};

// main.cpp says which command takes which.
constexpr Known kOptions[] = {
    {"dbname", Takes::kText, 'd'},
    {"host", Takes::kText, 'h'},
    {"port", Takes::kText, 'p'},
    {"username", Takes::kText, 'U'},
    {"no-password", Takes::kNothing, 'w'},
    {"password", Takes::kNothing, 'W'},
    {"output", Takes::kText, 'o'},
    {"quiet", Takes::kNothing, 'q'},
    {"version", Takes::kNothing, 'V'},
    {"help", Takes::kNothing},
    {"state", Takes::kPath},
    {"set", Takes::kSetting},
    {"jobs", Takes::kJobs, 'j'},
    {"format", Takes::kText},
    {"label", Takes::kText},
    {"schema", Takes::kText, 'n'},
    {"table", Takes::kText, 't'},
    {"threshold", Takes::kShare},
    {"max-arity", Takes::kCount},
    {"search", Takes::kText},
    {"nulls", Takes::kText},
    {"duplicates", Takes::kText},
    {"compare", Takes::kText},
    {"exclude", Takes::kText},
    {"include-empty", Takes::kNothing},
    {"nested", Takes::kNothing},
    {"no-store", Takes::kNothing},
    {"max-rows", Takes::kCountOrAll},
    {"all-rows", Takes::kNothing},
    {"on-delete", Takes::kText},
    {"deferred", Takes::kNothing},
    {"no-deferred", Takes::kNothing},
    {"no-index", Takes::kNothing},
    {"max-orphans", Takes::kCount},
    {"max-growth", Takes::kCount},
    {"note", Takes::kText},
    {"confidence", Takes::kText},
    {"status", Takes::kText},
    {"decision", Takes::kText},
    {"values", Takes::kNothing},
    {"around", Takes::kText},
    {"force", Takes::kNothing},
    {"top", Takes::kCount, 'k'},
};
constexpr std::string_view kCommonOptions =
    "dbname host port username no-password password quiet state set";

// Each takes a connection.
constexpr int kMostJobs = 64;

// What getopt_long returns for an argument that is no option.
constexpr int kWord = 1;

int code_of(const Known& known) {
  return known.letter != '\0' ? known.letter : 256 + static_cast<int>(&known - kOptions);
}

const Known* find_option(int code) {
  for (const Known& known : kOptions) {
    if (code_of(known) == code) return &known;
  }
  return nullptr;
}

struct GetoptTables {
  // With the leading "-", words come back in order, even under POSIXLY_CORRECT.
  std::string letters = "-:";
  std::vector<option> names;

  GetoptTables() {
    for (const Known& known : kOptions) {
      const bool has_value = known.takes != Takes::kNothing;
      if (known.letter != '\0') letters.append(1, known.letter).append(has_value ? ":" : "");
      names.push_back(
          {known.name, has_value ? required_argument : no_argument, nullptr, code_of(known)});
    }
    names.emplace_back();
  }
};

bool is_setting(std::string_view given) {
  const std::string name = lower_case(trimmed(given.substr(0, given.find('='))));
  return given.find('=') != given.npos && !name.empty() &&
         name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_.") == name.npos;
}

void check_value(const Known& known, const std::string& value) {
  const auto refuse = [&](const std::string& wanted) {
    fail_usage(std::string("--") + known.name + " needs " + wanted + ", not \"" + value + '"');
  };
  if (known.takes == Takes::kCount && !is_whole_number(value)) refuse("a whole number");
  if (known.takes == Takes::kCountOrAll && !is_whole_number(value) && value != "all") {
    refuse("a whole number or \"all\"");
  }
  if (known.takes == Takes::kJobs) {
    const int jobs = whole_number<int>(value).value_or(0);
    if (jobs < 1 || jobs > kMostJobs) refuse(subst("a number from 1 to %s", kMostJobs));
  }
  if (known.takes == Takes::kSetting && !is_setting(value)) {
    refuse("NAME=VALUE, such as spind.work_mem=1GB");
  }
  if (known.takes == Takes::kPath && (value.empty() || value == "-")) refuse("the name of a file");
  if (known.takes == Takes::kShare) {
    char* end = nullptr;
    std::strtod(value.c_str(), &end);
    if (value.empty() || *end != '\0') refuse("a share such as 0.9");
  }
}

[[noreturn]] void refuse_option(int code, std::string_view word) {
  if (const Known* known = find_option(optopt)) {
    fail_usage(std::string("option --") + known->name +
               (code == ':' ? " needs a value" : " takes no value"));
  }
  if (optopt != 0) fail_usage(std::string("unknown option -") + static_cast<char>(optopt));
  fail_usage("unknown or ambiguous option " + std::string(word.substr(0, word.find('='))));
}

bool is_connection_string(const std::string& word) {
  if (word.starts_with("postgresql://") || word.starts_with("postgres://")) return true;
  if (word.find('=') == word.npos) return false;
  PQconninfoOption* parsed = PQconninfoParse(word.c_str(), nullptr);
  const bool is_valid = parsed != nullptr;
  PQconninfoFree(parsed);
  return is_valid;
}

void add_word(Options& options, const std::string& word) {
  if (is_connection_string(word)) {
    options.given.push_back({"dbname", word});
  } else if (options.command.empty()) {
    options.command = word;
  } else {
    options.arguments.push_back(word);
  }
}

}  // namespace

void fail_usage(const std::string& message) {
  throw Failure{message, "Try \"spind --help\" for more information."};
}

bool is_whole_number(std::string_view word) {
  return !word.empty() && word.find_first_not_of("0123456789") == word.npos;
}

Options parse_options(int argc, char** argv) {
  Options options;
  const GetoptTables tables;
  for (;;) {
    const int code = getopt_long(argc, argv, tables.letters.c_str(), tables.names.data(), nullptr);
    if (code == -1) break;
    if (code == kWord) {
      add_word(options, optarg);
    } else if (code == '?' && optopt == '?') {
      options.given.push_back({"help", ""});
    } else if (code == '?' || code == ':') {
      refuse_option(code, argv[optind - 1]);
    } else {
      const Known& known = *find_option(code);
      options.given.push_back({known.name, optarg != nullptr ? optarg : "true"});
      check_value(known, options.given.back().value);
    }
  }
  for (; optind < argc; ++optind) add_word(options, argv[optind]);
  return options;
}

const char* Options::value(std::string_view name, const char* otherwise) const {
  const char* last = otherwise;
  for (const Given& option : given) {
    if (option.name == name) last = option.value.c_str();
  }
  return last;
}

std::optional<std::string> Options::text(std::string_view name) const {
  return has(name) ? std::optional<std::string>(value(name)) : std::nullopt;
}

std::optional<std::int32_t> Options::count(std::string_view name) const {
  if (!has(name)) return std::nullopt;
  if (const auto number = whole_number<std::int32_t>(value(name))) return number;
  fail_usage(subst("--%s must be at most %s, not %s", name, INT32_MAX, value(name)));
}

Strings Options::values(std::string_view name) const {
  Strings all;
  for (const Given& option : given) {
    if (option.name == name) all.push_back(option.value);
  }
  return all;
}

const char* Options::argument(size_t place) const {
  return place < arguments.size() ? arguments[place].c_str() : nullptr;
}

Strings Options::schemas() const {
  Strings all = values("schema");
  all.insert(all.end(), arguments.begin(), arguments.end());
  return all;
}

void Options::allow_only(std::string_view names) const {
  const std::string allowed = subst(" %s %s ", kCommonOptions, names);
  for (const Given& option : given) {
    if (allowed.find(' ' + option.name + ' ') == std::string::npos) {
      fail_usage("option --" + option.name + " does not apply to \"" + command + '"');
    }
  }
}

Strings split_name(std::string_view name) {
  Strings parts(1);
  bool is_quoted = false;
  for (size_t i = 0; i < name.size(); ++i) {
    if (is_quoted && name.substr(i, 2) == "\"\"") {
      parts.back() += name[i++];
    } else if (name[i] == '"') {
      is_quoted = !is_quoted;
    } else if (is_quoted) {
      parts.back() += name[i];
    } else if (name[i] == '.') {
      parts.emplace_back();
    } else if (name[i] != ' ') {
      parts.back() += lower_case(name.substr(i, 1));
    }
  }
  return parts;
}

Strings split_columns(std::string_view list) {
  if (list.starts_with('(') && list.ends_with(')')) list = list.substr(1, list.size() - 2);
  Strings names(1);
  std::string spaces;  // count only inside a name
  bool is_quoted = false;
  for (size_t i = 0; i < list.size(); ++i) {
    const char c = list[i];
    if (is_quoted && list.substr(i, 2) == "\"\"") {
      names.back() += list[i++];
    } else if (c == '"') {
      is_quoted = !is_quoted;
    } else if (c == ',' && !is_quoted) {
      names.emplace_back();
      spaces.clear();
    } else if (c == ' ' && !is_quoted) {
      if (!names.back().empty()) spaces += c;
    } else {
      names.back() += spaces + c;
      spaces.clear();
    }
  }
  if (is_quoted) fail_usage("unterminated quotes in column list " + std::string(list));
  return names;
}

}  // namespace spind::client
