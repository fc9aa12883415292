// Reads the values of the spind.* settings as the server would.
#pragma once

#include <string>

#include "core/app/settings.h"
#include "core/model/catalog.h"

namespace spind::client {

model::Strings setting_names();

// Fails for a name that is unknown, or a bad value.
void apply_setting(const std::string& name, const std::string& value, app::Settings& settings,
                   model::Server& server);

}  // namespace spind::client
