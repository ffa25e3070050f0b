#pragma once

namespace limbsmith {

/// Calls `after` however `work` ends. Unlike a destructor, `after` may throw.
template <class Work, class After>
void finally(const Work& work, const After& after) {
  try {
    work();
  } catch (...) {
    after();
    throw;
  }
  after();
}

}  // namespace limbsmith
