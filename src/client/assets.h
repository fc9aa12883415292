// Files of this folder, which the Makefile compiles into the command.
#pragma once

namespace spind::client::assets {

extern const char version[];
extern const char help_txt[];
extern const char page_html[];
extern const char page_css[];
extern const char page_js[];
extern const char keys_js[];
extern const char decisions_js[];
extern const char downloads_js[];
extern const char filters_js[];
extern const char summary_js[];
extern const char rows_js[];
extern const char list_js[];
extern const char chart_js[];
extern const char detail_js[];
extern const char diagram_js[];
extern const char keyboard_js[];
extern const char address_js[];

}  // namespace spind::client::assets
