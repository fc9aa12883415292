// Columns whose neighbour says what each row's value is: the value beside a key such as
// 'cover_media_id', and the id beside a type such as 'Post'.
#pragma once

#include "core/app/review/leads.h"

namespace spind::app {

// A lead for each value of the neighbour that names a table.
void add_branches(Docket& docket, Leads& leads);

}  // namespace spind::app
