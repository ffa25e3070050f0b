#pragma once

#include <limbsmith/context.hpp>

#include "common/console.hpp"
#include "input/line_reader.hpp"
#include "support/error.hpp"

namespace limbsmith::app {

/// Calls `work` on each item that `reader.next()` gives. A bad line, or an item that is refused,
/// is reported with its line's number, and the rest still run.
template <class Reader, class Work>
void for_each_item(Reader reader, Console& console, const Work& work) {
  for (bool first = true;; first = false) {
    std::size_t line = 0;
    try {
      const auto item = reader.next();
      if (!item && first) console.warn("the input has nothing to work on");
      if (!item) return;
      line = item->line;
      work(*item);
    } catch (const BadLine& error) {
      console.error(error.what());
    } catch (const Refused& error) {
      console.error(BadLine(line, error.what()).what());
    } catch (const RefusedInput& error) {
      console.error(BadLine(line, error.what()).what());
    }
    console.advance(0);  // a signal may have come after the work last looked
  }
}

}  // namespace limbsmith::app
