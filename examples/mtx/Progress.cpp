// SPDX-License-Identifier: MPL-2.0
#include "Progress.h"

#include <unistd.h>

#include <cstdio>
#include <utility>

namespace mtx {

Progress::Progress() {
  if (isatty(STDERR_FILENO) != 0) m_thread = std::thread([this] { redrawUntilDone(); });
}

Progress::~Progress() {
  if (!m_thread.joinable()) return;
  {
    const std::lock_guard lock(m_mutex);
    m_isDone = true;
  }
  m_doneCondition.notify_one();
  m_thread.join();
}

void Progress::beginStage(std::string stage) {
  const std::lock_guard lock(m_mutex);
  m_stage = std::move(stage);
  m_stopwatch = {};
  m_iteration = 0;
}

void Progress::update(std::ptrdiff_t iteration, double residual) {
  const std::lock_guard lock(m_mutex);
  m_iteration = iteration;
  m_residual = residual;
}

void Progress::redrawUntilDone() {
  constexpr const char* kEraseLine = "\r\033[K";
  std::unique_lock lock(m_mutex);
  while (!m_doneCondition.wait_for(lock, std::chrono::milliseconds(250), [this] { return m_isDone; })) {
    std::fprintf(stderr, "%s%s: %.1f s", kEraseLine, m_stage.c_str(), m_stopwatch.seconds());
    if (m_iteration > 0) std::fprintf(stderr, ", iteration %td, residual %.1e", m_iteration, m_residual);
  }
  std::fputs(kEraseLine, stderr);
}

}  // namespace mtx
