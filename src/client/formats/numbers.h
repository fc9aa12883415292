// Scores, shares and seconds as a person reads them.  None is negative, and a null stays null.
#pragma once

#include "client/rows.h"

namespace spind::client {

Cell rounded(const Cell& number, int places);
// For a share, so that 1 means every row.
Cell truncated(const Cell& number, int places);
// As in 99.8%, truncated to two places.
Cell as_percentage(const Cell& share);

}  // namespace spind::client
