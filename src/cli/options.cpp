#include "cli/options.h"

#include <getopt.h>

#include <cctype>

#include "cli/failure.h"

namespace spind::cli {
namespace {

// With the leading "-", words come back in order, even under POSIXLY_CORRECT.
constexpr char kShortOptions[] = "-:d:h:p:U:wWo:qVn:t:";
constexpr int kWord = 1;
constexpr int kLongOnly = 256;
constexpr option kLongOptions[] = {
    {"dbname", required_argument, nullptr, 'd'},
    {"host", required_argument, nullptr, 'h'},
    {"port", required_argument, nullptr, 'p'},
    {"username", required_argument, nullptr, 'U'},
    {"no-password", no_argument, nullptr, 'w'},
    {"password", no_argument, nullptr, 'W'},
    {"output", required_argument, nullptr, 'o'},
    {"quiet", no_argument, nullptr, 'q'},
    {"version", no_argument, nullptr, 'V'},
    {"schema", required_argument, nullptr, 'n'},
    {"table", required_argument, nullptr, 't'},
    {"help", no_argument, nullptr, kLongOnly},
    {"format", required_argument, nullptr, kLongOnly + 1},
    {"label", required_argument, nullptr, kLongOnly + 2},
    {"threshold", required_argument, nullptr, kLongOnly + 3},
    {"max-arity", required_argument, nullptr, kLongOnly + 4},
    {"search", required_argument, nullptr, kLongOnly + 5},
    {"nulls", required_argument, nullptr, kLongOnly + 6},
    {"duplicates", required_argument, nullptr, kLongOnly + 7},
    {"compare", required_argument, nullptr, kLongOnly + 8},
    {"exclude", required_argument, nullptr, kLongOnly + 9},
    {"include-empty", no_argument, nullptr, kLongOnly + 10},
    {"nested", no_argument, nullptr, kLongOnly + 11},
    {"no-store", no_argument, nullptr, kLongOnly + 12},
    {"max-rows", required_argument, nullptr, kLongOnly + 13},
    {"max-orphans", required_argument, nullptr, kLongOnly + 14},
    {"note", required_argument, nullptr, kLongOnly + 15},
    {"around", required_argument, nullptr, kLongOnly + 16},
    {},
};
constexpr std::string_view kCommonOptions = "dbname host port username no-password password quiet";

std::string long_name(int code) {
  const option* known = kLongOptions;
  while (known->name != nullptr && known->val != code) ++known;
  return known->name != nullptr ? known->name : "";
}

[[noreturn]] void refuse_option(int code, std::string_view word) {
  const std::string name = long_name(optopt);
  if (code == ':') fail_usage("option --" + name + " needs a value");
  if (!name.empty()) fail_usage("option --" + name + " takes no value");
  if (optopt != 0) fail_usage(std::string("unknown option -") + static_cast<char>(optopt));
  fail_usage("unknown or ambiguous option " + std::string(word.substr(0, word.find('='))));
}

void add_word(Options& options, const std::string& word) {
  if (word.starts_with("postgresql://") || word.starts_with("postgres://")) {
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

Options parse_options(int argc, char** argv) {
  Options options;
  for (int code; (code = getopt_long(argc, argv, kShortOptions, kLongOptions, nullptr)) != -1;) {
    if (code == kWord) {
      add_word(options, optarg);
    } else if (code == '?' && optopt == '?') {
      options.given.push_back({"help", ""});
    } else if (code == '?' || code == ':') {
      refuse_option(code, argv[optind - 1]);
    } else {
      options.given.push_back({long_name(code), optarg != nullptr ? optarg : ""});
    }
  }
  for (; optind < argc; ++optind) add_word(options, argv[optind]);
  return options;
}

const char* Options::value(std::string_view name) const {
  const char* last = nullptr;
  for (const Given& option : given) {
    if (option.name == name) last = option.value.c_str();
  }
  return last;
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

std::string Options::format() const {
  std::string name = has("format") ? value("format") : "text";
  for (char& c : name) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return name;
}

void Options::allow_only(std::string_view names) const {
  const std::string allowed = ' ' + std::string(kCommonOptions) + ' ' + std::string(names) + ' ';
  for (const Given& option : given) {
    if (allowed.find(' ' + option.name + ' ') == std::string::npos) {
      fail_usage("option --" + option.name + " does not apply to \"" + command + '"');
    }
  }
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

}  // namespace spind::cli
