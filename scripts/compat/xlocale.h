// A server built against glibc before 2.26 includes this header, which later versions folded
// into locale.h.  The build looks here last, so a real xlocale.h wins.
#include <locale.h>
