// SPDX-License-Identifier: MPL-2.0

#include "Peers.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>
#include <cmath>
#include <map>

#include <filesystem>
#include <sstream>

namespace bench {

namespace {
std::map<std::string, double> bestPeerSecondsByProblem;
}  // namespace

double recordPeerSeconds(const std::string& problemName, double seconds) {
  bestPeerSecondsByProblem[problemName] = std::fmin(getBestPeerSeconds(problemName), seconds);
  return seconds;
}

double getBestPeerSeconds(const std::string& problemName) {
  return bestPeerSecondsByProblem.try_emplace(problemName, kMissing).first->second;
}

bool runProgram(std::vector<std::string> arguments) {
  std::vector<char*> argv(arguments.size() + 1, nullptr);
  std::transform(arguments.begin(), arguments.end(), argv.begin(),
                 [](std::string& argument) { return argument.data(); });
  pid_t child = 0;
  int status = 0;
  return posix_spawnp(&child, argv[0], nullptr, nullptr, argv.data(), environ) == 0 &&
         waitpid(child, &status, 0) == child && status == 0;
}

PeerRunner::PeerRunner(const Problem& problem)
    : m_problemFile(BENCH_CACHE_DIR "/problem-" + std::to_string(getpid())), m_resultFile(m_problemFile + "-outcome") {
  Problem copy = problem;
  BinaryArchive(m_problemFile, std::ios::out).serialize(copy);
}

PeerRunner::~PeerRunner() {
  std::remove(m_problemFile.c_str());
  std::remove(m_resultFile.c_str());
}

RunResult PeerRunner::run(const std::string& peer, int ranks, const std::string& options) const {
  const std::string program = BENCH_PEER_DIR "/" + peer + "_peer";
  RunResult result;
  if (!std::filesystem::exists(program)) return result;
  std::vector<std::string> arguments{program, m_problemFile, m_resultFile};
  if (ranks > 0) arguments.insert(arguments.begin(), {"env", "OMP_NUM_THREADS=1", BENCH_MPIRUN, std::to_string(ranks)});
  if (ranks == kOneThread) arguments.insert(arguments.begin(), {"env", "OMP_NUM_THREADS=1", "OMP_THREAD_LIMIT=1"});
  std::istringstream optionStream(options);
  for (std::string argument; optionStream >> argument;) arguments.push_back(argument);
  if (!runProgram(arguments)) throw std::runtime_error("the peer " + peer + " failed with options '" + options + "'");
  BinaryArchive(m_resultFile, std::ios::in).serialize(result);
  return result;
}

}  // namespace bench
