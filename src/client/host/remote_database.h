// The core's database, through libpq.
#pragma once

#include <map>
#include <optional>
#include <unordered_map>

#include "client/host/listener.h"
#include "client/host/lock_watch.h"
#include "client/host/server_facts.h"
#include "core/app/database.h"

namespace spind::client {

class RemoteDatabase final : public app::Database {
 public:
  RemoteDatabase(Connection& given, Listener& to_tell);

  void forget_privileges() { grants_.reset(); }

  [[nodiscard]] const Server& server() const override { return facts.server; }
  [[nodiscard]] Time now() const override;
  [[nodiscard]] void (*interrupt_check() const)() override;
  [[nodiscard]] Oid role() const override { return facts.role; }
  std::string name_of_role(Oid role) override;
  // All that a state file holds is its one user's, whichever role that connects as.
  bool has_privileges_of(Oid /*role*/) override { return true; }
  app::Access access(Oid table, const Attnums& attnums) override;

  void query(const char* sql, const Strings& parameters,
             const std::function<void(app::Row)>& visit) override;
  std::vector<Strings> read(std::span<const Oid> tables, const std::string& sql) override;
  std::vector<app::Answer> read_each(std::span<const app::Query> queries) override;

  void notice(const Message& message) override { listener.notice(message); }
  void warn(const Message& message) override { listener.warn(message); }
  void announce_changes(const std::string& /*payload*/) override {}

  Connection& connection;
  Listener& listener;
  const ServerFacts facts;
  // These serve all that one command reads.
  Patience patience;
  LockWatch lock_watch;

 private:
  struct Grants {
    char kind = 'r';
    Attnum last_attnum = 0;
    bool shows_all_rows = false;
    bool is_whole = false;
    Attnums granted;
    Attnums dropped;
  };

  // Each is fetched whole when it is first needed, since a round trip costs more.
  std::map<Oid, std::string> roles_;
  std::optional<std::unordered_map<Oid, Grants>> grants_;
};

}  // namespace spind::client
