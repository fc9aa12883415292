#include "cli/report/diagrams.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <map>

#include "cli/output.h"

extern char** environ;

namespace spind::cli {
namespace {

// Past these sizes the layout takes minutes, and nobody could follow a line.
constexpr size_t kMaxKeysInOverview = 1000;
constexpr size_t kMaxKeysInNeighbourhood = 150;
constexpr size_t kMaxLabelledKeys = 150;

using Keys = std::vector<const Key*>;

// In a label Graphviz interprets backslashes and HTML entities.
std::string quoted_label(const std::string& name) {
  std::string text = printable(name);
  replace_all(text, "\\", "\\\\");
  replace_all(text, "\"", "\\\"");
  replace_all(text, "&", "&amp;");
  return '"' + text + '"';
}

// Colours and dashes come from the page's style sheet, by class.
std::string as_dot(const Keys& keys) {
  const bool is_small = keys.size() <= kMaxLabelledKeys;
  std::string dot = R"(digraph keys {
      graph [rankdir=LR, bgcolor=transparent, nodesep=0.14, ranksep=0.35, nslimit=2, nslimit1=2]
      node [shape=box, style=rounded, fontname=Helvetica, fontsize=11, height=0.3, margin="0.14,0"]
      edge [fontname=Helvetica, fontsize=9, arrowsize=0.7]
  )";
  if (!is_small) dot += "graph [splines=line, mclimit=0.2, ranksep=1.2]\n";
  for (const Key* key : keys) {
    for (const Key::Table* table : {&key->dependent, &key->referenced}) {
      dot += table->oid + " [id=t" + table->oid + ", label=" + quoted_label(table->name) + "]\n";
    }
    dot += key->dependent.oid + " -> " + key->referenced.oid + " [class=" + key->kind;
    if (!key->id.empty()) dot += ", id=s" + key->id;
    if (is_small) dot += ", label=" + quoted_label(key->columns);
    dot += "]\n";
  }
  return dot + "}\n";
}

class TemporaryFile {
 public:
  TemporaryFile() : file_(std::tmpfile()) {
    if (file_ == nullptr) fail("create");
  }
  TemporaryFile(const TemporaryFile&) = delete;
  ~TemporaryFile() { std::fclose(file_); }

  [[nodiscard]] int descriptor() const { return fileno(file_); }

  void write(const std::string& text) {
    if (std::fputs(text.c_str(), file_) == EOF || std::fflush(file_) != 0) fail("write");
    std::rewind(file_);
  }

  std::string read() {
    std::rewind(file_);
    std::string text;
    char block[8192];
    while (const size_t size = std::fread(block, 1, sizeof block, file_)) text.append(block, size);
    return text;
  }

 private:
  [[noreturn]] static void fail(const std::string& verb) {
    throw Failure{"could not " + verb + " a temporary file: " + std::strerror(errno)};
  }

  FILE* file_;
};

// Returns one SVG document per graph, back to back.
std::string run_dot(const std::string& graphs) {
  TemporaryFile input, output, errors;
  input.write(graphs);
  posix_spawn_file_actions_t redirections;
  posix_spawn_file_actions_init(&redirections);
  posix_spawn_file_actions_adddup2(&redirections, input.descriptor(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&redirections, output.descriptor(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&redirections, errors.descriptor(), STDERR_FILENO);
  char program[] = "dot";
  char format[] = "-Tsvg";
  char* arguments[] = {program, format, nullptr};
  pid_t pid = 0;
  const int error = posix_spawnp(&pid, program, &redirections, nullptr, arguments, environ);
  posix_spawn_file_actions_destroy(&redirections);
  if (error != 0) {
    throw Failure{std::string("could not run \"dot\": ") + std::strerror(error),
                  "Install Graphviz."};
  }
  int status = 0;
  if (waitpid(pid, &status, 0) != pid || status != 0) {
    throw Failure{"\"dot\" failed", "", errors.read()};
  }
  return output.read();
}

}  // namespace

std::vector<Diagram> draw_diagrams(const std::vector<Key>& keys) {
  if (keys.empty()) return {};
  std::map<std::string, Keys> by_table;
  for (const Key& key : keys) {
    if (keys.size() <= kMaxKeysInOverview) by_table["all"].push_back(&key);
    by_table[key.dependent.oid].push_back(&key);
    if (key.referenced.oid != key.dependent.oid) by_table[key.referenced.oid].push_back(&key);
  }

  std::vector<Diagram> diagrams;
  std::string graphs;
  for (auto& [table, drawn] : by_table) {
    const size_t count = drawn.size();
    if (table != "all") drawn.resize(std::min(count, kMaxKeysInNeighbourhood));
    diagrams.push_back({table, count - drawn.size()});
    graphs += as_dot(drawn);
  }

  const std::string documents = run_dot(graphs);
  constexpr std::string_view kEnd = "</svg>";
  size_t end = 0;
  for (Diagram& diagram : diagrams) {
    const size_t start = documents.find("<svg", end);
    end = documents.find(kEnd, start);
    if (end == std::string::npos) throw Failure{"\"dot\" drew too few diagrams"};
    diagram.svg = documents.substr(start, end + kEnd.size() - start);
  }
  return diagrams;
}

}  // namespace spind::cli
