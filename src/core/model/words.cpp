#include "core/model/words.h"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

namespace spind::model {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t kShortestStem = 3;

// Longer words come first, since the first that ends a run-together name is taken.
constexpr std::array kMarkers = {"number"sv, "nummer"sv, "numero"sv, "codigo"sv, "uuid"sv, "guid"sv,
                                 "code"sv,   "key"sv,    "ref"sv,    "num"sv,    "cod"sv,  "idx"sv,
                                 "ids"sv,    "id"sv,     "fk"sv,     "pk"sv,     "sk"sv,   "cd"sv,
                                 "no"sv,     "nr"sv,     "ptr"sv};
constexpr std::array kLeadingMarkers = {"codigo"sv, "code"sv, "cod"sv, "ref"sv,
                                        "id"sv,     "fk"sv,   "pk"sv,  "cd"sv};
// These mark nothing but references and keys, and may stand anywhere in a name.
constexpr std::array kFirmMarkers = {"id"sv, "fk"sv, "uuid"sv, "guid"sv, "sk"sv};
constexpr std::array kDirections = {"from"sv,   "to"sv,          "via"sv,    "source"sv,
                                    "target"sv, "src"sv,         "origin"sv, "dst"sv,
                                    "dest"sv,   "destination"sv, "old"sv,    "new"sv};
constexpr std::array kParticles = {"of"sv, "de"sv, "del"sv, "do"sv, "da"sv, "di"sv, "von"sv};
constexpr std::array kFlags = {"is"sv,   "has"sv, "can"sv,  "allow"sv,   "enable"sv,
                               "show"sv, "use"sv, "flag"sv, "enabled"sv, "apply"sv};
constexpr std::array kCopies = {"bak"sv,      "backup"sv, "bkp"sv,     "copy"sv,  "old"sv,
                                "orig"sv,     "tmp"sv,    "temp"sv,    "save"sv,  "replica"sv,
                                "snapshot"sv, "new"sv,    "archive"sv, "saved"sv, "prev"sv,
                                "clone"sv,    "staging"sv};
constexpr std::array kSuffixes = {"ment"sv, "tion"sv, "sion"sv, "ner"sv, "ship"sv, "ling"sv};
// Endings of plurals, each with that of its singular.
constexpr std::array<std::pair<std::string_view, std::string_view>, 19> kPlurals = {
    {{"people", "person"},
     {"children", "child"},
     {"criteria", "criterion"},
     {"phenomena", "phenomenon"},
     {"data", "datum"},
     {"media", "medium"},
     {"curricula", "curriculum"},
     {"indices", "index"},
     {"vertices", "vertex"},
     {"trices", "trix"},
     {"ndices", "ndix"},
     {"eaves", "eaf"},
     {"lves", "lf"},
     {"knives", "knife"},
     {"mice", "mouse"},
     {"feet", "foot"},
     {"teeth", "tooth"},
     {"zzes", "z"},
     {"coes", "cao"}}};
constexpr std::array kTableMarkers = {"tbl"sv, "tb"sv,  "tab"sv, "table"sv, "dim"sv,
                                      "lkp"sv, "csv"sv, "raw"sv, "stg"sv};
constexpr std::array kMeasures = {
    "age"sv,     "amount"sv,   "count"sv,   "days"sv,   "depth"sv,    "duration"sv,
    "height"sv,  "length"sv,   "level"sv,   "max"sv,    "min"sv,      "month"sv,
    "percent"sv, "position"sv, "price"sv,   "qty"sv,    "priority"sv, "quantity"sv,
    "rank"sv,    "rating"sv,   "score"sv,   "seq"sv,    "size"sv,     "sort"sv,
    "total"sv,   "sequence"sv, "version"sv, "weight"sv, "width"sv,    "year"sv,
    "rate"sv,    "minimum"sv,  "maximum"sv, "cost"sv,   "index"sv,    "limit"sv};
constexpr std::array kHierarchy = {
    "parent"sv,   "manager"sv, "mgr"sv,      "boss"sv,   "reports"sv, "supervisor"sv,  "prev"sv,
    "next"sv,     "root"sv,    "previous"sv, "reply"sv,  "inherit"sv, "master"sv,      "ancestor"sv,
    "original"sv, "padre"sv,   "jefe"sv,     "eltern"sv, "pai"sv,     "vorgesetzter"sv};
constexpr std::array kActors = {
    "by"sv,         "author"sv,   "owner"sv,   "creator"sv,   "editor"sv,    "assignee"sv,
    "assigned"sv,   "reporter"sv, "sender"sv,  "manager"sv,   "recipient"sv, "approver"sv,
    "reviewer"sv,   "agent"sv,    "rep"sv,     "leader"sv,    "head"sv,      "subscriber"sv,
    "supervisor"sv, "modifier"sv, "updater"sv, "requester"sv, "receiver"sv};
constexpr std::array kUsers = {"user"sv, "login"sv, "usuario"sv, "benutzer"sv, "utilisateur"sv};
constexpr std::array kPeople = {"person"sv, "employee"sv, "staff"sv,
                                "member"sv, "account"sv,  "mitarbeiter"sv};
// These two are looked for within words, as in isdeleted.
constexpr std::array kDeleted = {"delet"sv, "remov"sv,   "archiv"sv,  "discard"sv, "trash"sv,
                                 "purge"sv, "destroy"sv, "inactiv"sv, "deactiv"sv, "disabl"sv};
constexpr std::array kLive = {"activ"sv, "enabl"sv, "alive"sv};
constexpr std::array kAudit = {"audit"sv, "aud"sv};
constexpr std::array kHistory = {"hist"sv,      "log"sv,     "logs"sv,     "trail"sv,
                                 "changelog"sv, "archive"sv, "archived"sv, "audits"sv};

template <typename List>
bool is_in(const List& list, std::string_view word) {
  return std::find(list.begin(), list.end(), word) != list.end();
}

template <typename List>
bool has_any(const List& list, std::span<const std::string> words) {
  return std::any_of(words.begin(), words.end(),
                     [&](const std::string& word) { return is_in(list, word); });
}

// These ignore the locale.  The bytes of other scripts count as lower-case letters.
bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }
bool is_lower(char c) { return (c >= 'a' && c <= 'z') || static_cast<unsigned char>(c) >= 0x80; }
bool is_vowel(char c) { return "aeiouy"sv.find(c) != std::string_view::npos; }

bool begins_word(std::string_view text, std::size_t at) {
  const char before = text[at - 1];
  if (is_digit(before) != is_digit(text[at])) return true;
  // The usual cut would fall inside the "ID" of userIDs and depot_IDsource.
  const auto is_id = [&](std::size_t start) {
    return text.substr(start, 2) == "ID" && (start == 0 || !is_upper(text[start - 1]));
  };
  if (at >= 2 && is_id(at - 2) && is_lower(text[at])) {
    return text[at] != 's' || (at + 1 < text.size() && is_lower(text[at + 1]));
  }
  if (!is_upper(text[at]) || is_id(at - 1)) return false;
  return is_lower(before) || (at + 1 < text.size() && is_lower(text[at + 1]));
}

// Digits and single letters tell columns apart, but say nothing about a parent.
Words meaningful(std::span<const std::string> words) {
  Words kept;
  std::copy_if(words.begin(), words.end(), std::back_inserter(kept),
               [](const std::string& word) { return word.size() > 1 && !is_digit(word[0]); });
  return kept;
}

bool strip_marker(Words& words, std::span<const std::string> own_markers) {
  const std::size_t before = words.size();
  // In code_id and key_id, the first word is the subject.
  const auto may_strip = [&] { return words.size() > (before > 1 ? 1 : 0); };
  while (may_strip() && (is_in(kMarkers, words.back()) || is_in(own_markers, words.back()))) {
    words.pop_back();
  }
  if (may_strip() && (is_in(kLeadingMarkers, words[0]) || is_in(own_markers, words[0]))) {
    words.erase(words.begin());
  }
  if (words.size() != before || words.empty()) return words.size() != before;

  for (const std::string_view marker : kMarkers) {
    std::string& last = words.back();
    if (marker != "sk" && last.size() >= marker.size() + kShortestStem && last.ends_with(marker)) {
      last.resize(last.size() - marker.size());
      return true;
    }
  }
  for (const std::string_view marker : {"id"sv, "fk"sv}) {
    if (words[0].size() > marker.size() + kShortestStem && words[0].starts_with(marker)) {
      words[0].erase(0, marker.size());
      return true;
    }
  }
  return false;
}

// depot_id_via and depot_from_id read as via_depot_id and from_depot_id do.
void put_role_first(Words& words) {
  if (words.size() < 3) return;
  const auto marker = std::find_if(words.begin() + 1, words.end(), [](const std::string& word) {
    return is_in(kFirmMarkers, word);
  });
  if (marker == words.end()) return;
  if (!is_in(kMarkers, words.back())) {
    std::rotate(words.begin(), marker + 1, words.end());
  } else if (is_in(kDirections, marker[-1])) {
    std::rotate(words.begin(), marker - 1, marker);
  }
}

Name make_name(std::span<const std::string> all, const Words& subject) {
  Name name;
  for (const std::string& word : all) {
    name.text += word;
    if (is_digit(word[0])) name.digits += word;
  }
  for (const std::string& word : subject) {
    if (name.stem.size() < 64) name.word_starts |= std::uint64_t{1} << name.stem.size();
    name.stem += &word == &subject.back() ? stem_of(word) : word;
    if (!is_in(kParticles, word)) name.words.push_back(stem_of(word));
  }
  return name;
}

Words stems_of(std::span<const std::string_view> words) {
  Words stems;
  std::ranges::transform(words, std::back_inserter(stems), stem_of);
  return stems;
}

bool spells_initials(std::string_view brief, const Name& full, std::size_t from) {
  std::size_t used = 0;
  for (std::size_t at = from; at < full.stem.size(); ++at) {
    if (!full.starts_word(at)) continue;
    if (used == brief.size() || brief[used++] != full.stem[at]) return false;
  }
  return used == brief.size();
}

}  // namespace

Words split_words(std::string_view identifier) {
  Words words;
  bool in_word = false;
  for (std::size_t at = 0; at < identifier.size(); ++at) {
    const char c = identifier[at];
    if (!is_digit(c) && !is_upper(c) && !is_lower(c)) {
      in_word = false;
      continue;
    }
    if (!in_word || begins_word(identifier, at)) words.emplace_back();
    words.back() += is_upper(c) ? static_cast<char>(c - 'A' + 'a') : c;
    in_word = true;
  }
  return words;
}

std::string stem_of(std::string_view word) {
  std::string singular;
  for (const auto& [many, one] : kPlurals) {
    if (!word.ends_with(many)) continue;
    singular.append(word.substr(0, word.size() - many.size())).append(one);
    word = singular;
    break;
  }
  while (word.size() > kShortestStem) {
    if (word.back() == 's' || is_vowel(word.back())) {
      word.remove_suffix(1);
    } else if (word.ends_with("en") && word.size() > kShortestStem + 1) {
      word.remove_suffix(2);
    } else {
      break;
    }
  }
  return std::string(word);
}

std::string_view Name::last_word() const {
  if (word_starts == 0) return {};
  return std::string_view(stem).substr(std::bit_width(word_starts) - 1);
}

Name column_name(std::span<const std::string> words, std::span<const std::string> own_markers) {
  Words subject = meaningful(words);
  put_role_first(subject);
  const bool has_firm_marker =
      has_any(kFirmMarkers, subject) ||
      (subject.size() > 1 && subject[0] == "ref" && !is_in(kMarkers, subject.back())) ||
      std::ranges::any_of(subject, [&](const auto& word) { return is_in(own_markers, word); });
  const bool ends_in_id = !subject.empty() && subject.back().ends_with("id");
  const bool is_marked = strip_marker(subject, own_markers);
  Name name = make_name(words, subject);
  name.is_marked = is_marked;
  name.is_firmly_marked = is_marked && (has_firm_marker || ends_in_id);
  name.is_flag = !is_marked && !subject.empty() &&
                 (is_in(kFlags, subject[0]) || is_in(kFlags, subject.back()));
  name.may_be_short =
      !subject.empty() && !subject.back().ends_with('e') && !subject.back().ends_with('y');
  if (Words rest(words.begin(), words.end()); strip_marker(rest, own_markers)) {
    for (const std::string& word : rest) name.unmarked += word;
  }
  name.is_measure = !is_marked && !subject.empty() &&
                    (has_any(kMeasures, subject) || subject[0] == "num" || subject[0] == "number");
  name.is_hierarchy = has_any(kHierarchy, subject);
  name.is_actor = has_any(kActors, subject);
  return name;
}

Name table_name(std::span<const std::string> words) {
  Words subject = meaningful(words);
  if (subject.size() > 1 && is_in(kTableMarkers, subject.back())) subject.pop_back();
  if (subject.size() > 1 && is_in(kTableMarkers, subject[0])) subject.erase(subject.begin());
  if (!subject.empty() && subject[0].size() >= 3 + kShortestStem && subject[0].starts_with("tbl")) {
    subject[0].erase(0, 3);
  }
  Name name = make_name(words, subject);
  static const Words people = stems_of(kPeople);
  static const Words users = stems_of(kUsers);
  const auto ends_it = [last = name.last_word()](const auto& stem) { return last.ends_with(stem); };
  name.is_users = std::ranges::any_of(users, ends_it);
  name.is_people = name.is_users || std::ranges::any_of(people, ends_it);
  return name;
}

bool is_suffix(std::string_view ending) {
  while (!ending.empty() && is_vowel(ending[0])) ending.remove_prefix(1);
  return ending.size() < kShortestStem || is_in(kSuffixes, ending);
}

bool marks_a_copy(std::string_view word) {
  return is_digit(word[0]) || word.size() == 1 || is_in(kCopies, word);
}

bool abbreviates(std::string_view brief, const Name& full, std::size_t from) {
  const std::string_view text = std::string_view(full.stem).substr(from);
  if (brief.size() < 2 || brief.size() >= text.size() || brief[0] != text[0]) return false;
  if (spells_initials(brief, full, from)) return true;
  // Two consonants stand for one word: db, tx.
  if (brief.size() == 2) {
    return !is_vowel(brief[0]) && !is_vowel(brief[1]) && text.size() - 1 >= kShortestStem &&
           full.last_word().size() == text.size() &&
           text.find(brief[1], 2) != std::string_view::npos;
  }
  if (text.size() > 4 * brief.size()) return false;

  // A short form skips to consonants and to new words, but never to a vowel within a word.
  std::size_t used = 0;
  bool skipped = false;
  for (std::size_t at = 0; at < text.size() && used < brief.size(); ++at) {
    skipped =
        text[at] != brief[used] || (skipped && is_vowel(text[at]) && !full.starts_word(from + at));
    if (!skipped) ++used;
  }
  return used == brief.size();
}

bool is_selector_word(std::string_view stem) {
  return stem == "typ" || stem == "kind" || stem == "cla" || stem == "tabl" || stem == "model";
}

Liveness liveness_of(std::span<const std::string> words) {
  const auto has_part = [&](const auto& parts) {
    return std::any_of(parts.begin(), parts.end(), [&](std::string_view part) {
      return std::any_of(words.begin(), words.end(),
                         [&](const std::string& word) { return word.find(part) != word.npos; });
    });
  };
  if (has_part(kDeleted) || is_in(words, "del")) return Liveness::kDeleted;
  return has_part(kLive) || is_in(words, "live") ? Liveness::kLive : Liveness::kUnknown;
}

bool is_version(std::span<const std::string> words) {
  return has_any(std::array{"version"sv, "ver"sv, "revision"sv, "rev"sv}, words);
}

bool tells_of_changes(std::span<const std::string> words) {
  return is_version(words) ||
         has_any(std::array{"update"sv, "updated"sv, "modified"sv, "changed"sv}, words);
}

EntryPart entry_part_of(std::span<const std::string> words) {
  constexpr std::array kKeys = {"key"sv,   "name"sv,   "attribute"sv, "attr"sv,    "field"sv,
                                "param"sv, "option"sv, "property"sv,  "setting"sv, "parameter"sv};
  if (words.empty()) return EntryPart::kNone;
  if (words.back() == "value" || words.back() == "val") return EntryPart::kValue;
  return is_in(kKeys, words.back()) ? EntryPart::kKey : EntryPart::kNone;
}

Keeping keeping_of(std::span<const std::string> words) {
  const auto has_part = [&](std::string_view part) {
    return std::any_of(words.begin(), words.end(),
                       [&](const std::string& word) { return word.find(part) != word.npos; });
  };
  const bool is_history = has_any(kHistory, words) || has_part("histor");
  if (has_part("auditlog") || has_part("audittrail")) return Keeping::kAuditTrail;
  if (!has_any(kAudit, words)) return is_history ? Keeping::kHistory : Keeping::kNothing;
  // audit_findings may well be about audits.
  return is_history || is_in(kAudit, words.back()) ? Keeping::kAuditTrail : Keeping::kHistory;
}

}  // namespace spind::model
