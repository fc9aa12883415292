#pragma once

#include <string>
#include <string_view>

#include "random.h"

namespace spind::bench {

// A long text of random sentences.  As in TPC-H, comments are cut from it at random, so short ones
// repeat often and long ones hardly ever.
class TextPool {
 public:
  TextPool();

  std::string_view cut(Random& random, int min_length, int max_length) const;

 private:
  std::string text_;
};

}  // namespace spind::bench
