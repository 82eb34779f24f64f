// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <functional>

namespace bench {

/// Runs \p work on one thread, partitioned for \p threadCount threads, times each task, and simulates their schedule.
/// Returns the speed-up over a serial run. This is an upper bound: it ignores memory bandwidth and synchronisation.
double simulateSpeedUp(int threadCount, const std::function<void()>& work);

}  // namespace bench
