// The command as a host of the core, for the length of one command.  It only ever reads from the
// server, and all its text is in the database's encoding.
#pragma once

#include <memory>

#include "client/connection.h"
#include "client/host/listener.h"
#include "client/signals.h"
#include "core/app/arguments.h"
#include "core/app/host.h"

namespace spind::client {

class RemoteDatabase;

class LocalHost {
 public:
  // The connection must use the server's encoding, and be outside any transaction between calls.
  LocalHost(Connection& connection, app::Store& store, Listener& listener);
  ~LocalHost();

  // Its calls throw model::Error, Failure or Interrupted.
  [[nodiscard]] app::Host& core() { return core_; }
  [[nodiscard]] app::Request request_for(const app::Arguments& arguments);

 private:
  SignalCatcher signals_;
  std::unique_ptr<RemoteDatabase> database_;
  app::Host core_;
};

}  // namespace spind::client
