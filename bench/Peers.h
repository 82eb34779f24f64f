// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <functional>
#include <vector>

#include "Problem.h"

namespace bench {

/// Runs a program without a shell, and waits for it. Returns true if its exit status is 0.
bool runProgram(std::vector<std::string> arguments);

/// Records a peer's time on a problem, keeping the minimum over all sections of a run. Returns \p seconds.
double recordPeerSeconds(const std::string& problemName, double seconds);
/// Returns NaN if no peer has solved the problem yet.
double getBestPeerSeconds(const std::string& problemName);

inline constexpr int kOneThread = -1;

/// Writes one problem to a file, and runs peers on it. A peer is another library's solver in a separate executable.
class PeerRunner {
 public:
  explicit PeerRunner(const Problem& problem);
  PeerRunner(const PeerRunner&) = delete;
  PeerRunner& operator=(const PeerRunner&) = delete;
  ~PeerRunner();

  /// Runs bench/peers/PEER.cpp: under MPI if \p ranks is positive, and on one thread if it is kOneThread.
  /// The result is empty if that peer was not built.
  RunResult run(const std::string& peer, int ranks = 0, const std::string& options = "") const;

 private:
  std::string m_problemFile, m_resultFile;
};

}  // namespace bench
