// usage: discard CONNECTIONS <STATEMENTS
// The floor for the command's reading: runs a COPY from each line, on so many connections, and
// throws the rows away.
#include <libpq-fe.h>

#include <atomic>
#include <iostream>
#include <string>
#include <thread>
#include <vector>

namespace {

bool discard(PGconn* connection, const std::string& copy) {
  PQclear(PQexec(connection, copy.c_str()));
  for (char* row = nullptr; PQgetCopyData(connection, &row, 0) > 0;) PQfreemem(row);
  PGresult* result = PQgetResult(connection);
  const bool is_whole = PQresultStatus(result) == PGRES_COMMAND_OK;
  PQclear(result);
  if (!is_whole) std::cerr << PQerrorMessage(connection);
  return is_whole;
}

}  // namespace

int main(int argc, char** argv) {
  std::vector<std::string> copies;
  for (std::string line; std::getline(std::cin, line);) copies.push_back(line);
  std::atomic<std::size_t> next = 0;
  std::atomic<bool> has_failed = false;
  std::vector<std::jthread> threads(argc > 1 ? std::stoul(argv[1]) : 1);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      PGconn* connection = PQconnectdb("");
      for (std::size_t n = next++; n < copies.size(); n = next++) {
        if (!discard(connection, copies[n])) has_failed = true;
      }
      PQfinish(connection);
    });
  }
  threads.clear();
  return has_failed ? 1 : 0;
}
