// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <condition_variable>
#include <mutex>
#include <string>
#include <thread>

#include "support/Stopwatch.h"

namespace mtx {

using support::Stopwatch;

/// A status line on standard error, if that is a terminal. A background thread redraws it, so the elapsed time also
/// advances during calls that report no progress.
class Progress {
 public:
  Progress();
  ~Progress();

  void beginStage(std::string stage);
  void update(std::ptrdiff_t iteration, double residual);

 private:
  void redrawUntilDone();

  std::mutex m_mutex;
  std::condition_variable m_doneCondition;
  std::string m_stage;
  Stopwatch m_stopwatch;
  std::ptrdiff_t m_iteration = 0;
  double m_residual = 0;
  bool m_isDone = false;
  std::thread m_thread;
};

}  // namespace mtx
