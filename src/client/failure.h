// How the command fails, and the exit statuses that scripts rely on.
#pragma once

#include <string>

namespace spind::client {

constexpr int kSuccess = 0;
constexpr int kOrphansFound = 1;
constexpr int kFailed = 2;

struct Failure {
  std::string message;
  std::string hint = {};
  std::string detail = {};
  std::string sqlstate = {};  // if the server refused a statement
};

// A signal arrived, and the statement that was running has ended.
struct Interrupted {
  int signal;
};

}  // namespace spind::client
