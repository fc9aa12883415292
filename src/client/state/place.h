// Where state files lie, and how one comes to be.
#pragma once

#include <functional>
#include <string>

#include "client/state/identity.h"

namespace spind::client::state {

struct Place {
  std::string path;
  bool is_default = false;
  // If the default file is new, the latest one of another database with the same name.
  std::string namesake{};

  // `is_its_file` looks into a file whose name leaves the matter open.
  static Place default_for(const Identity& database,
                           const std::function<bool(const std::string&)>& is_its_file);

  [[nodiscard]] bool has_file() const;
  // Fails unless something could be written there now.  It leaves nothing behind.
  void try_writing() const;
  // Makes an empty private file, unless there is one with contents.
  void create() const;
};

}  // namespace spind::client::state
