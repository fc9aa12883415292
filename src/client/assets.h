// Files of this folder, which the Makefile compiles into the command.
#pragma once

namespace spind::client::assets {

extern const char version[];
extern const char help_txt[];
extern const char page_html[];
extern const char page_css[];
extern const char page_js[];
extern const char diagram_js[];
extern const char tables_js[];
extern const char list_js[];
extern const char detail_js[];

}  // namespace spind::client::assets
