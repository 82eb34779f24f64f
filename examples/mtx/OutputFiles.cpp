// SPDX-License-Identifier: MPL-2.0
#include "OutputFiles.h"

#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <list>
#include <memory>
#include <stdexcept>

namespace mtx {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void throwWriteError(const std::string& path, const std::string& reason) {
  throw std::runtime_error(path + ": cannot write: " + reason);
}

/// Symbolic links are written through, not replaced.
fs::path resolveTarget(const std::string& path) { return fs::weakly_canonical(fs::absolute(path)); }

bool isSameFile(const std::string& a, const std::string& b) {
  std::error_code ignoredError;
  return fs::equivalent(a, b, ignoredError);
}

std::atomic<int> pendingSignal = 0;

/// Defers terminating signals until the staged files are removed.
class DeferredSignals {
 public:
  DeferredSignals() {
    for (auto& [signalNumber, previousHandler] : m_handlers) {
      previousHandler = std::signal(signalNumber, [](int received) { pendingSignal = received; });
      if (previousHandler == SIG_IGN) std::signal(signalNumber, SIG_IGN);
    }
  }
  ~DeferredSignals() {
    for (const auto& [signalNumber, previousHandler] : m_handlers) std::signal(signalNumber, previousHandler);
    if (pendingSignal != 0) std::raise(pendingSignal);
  }

 private:
  std::array<std::pair<int, void (*)(int)>, 5> m_handlers{
      {{SIGINT, {}}, {SIGPIPE, {}}, {SIGTERM, {}}, {SIGHUP, {}}, {SIGXFSZ, {}}}};
};

/// A file written to a temporary directory beside its target, and then renamed to the target atomically.
class StagedFile {
 public:
  explicit StagedFile(const std::string& path) : m_path(path), m_target(resolveTarget(path)) {
    std::string directory = m_target.parent_path() / ".mtx-XXXXXX";
    if (mkdtemp(directory.data()) == nullptr) throwWriteError(m_path, std::strerror(errno));
    m_temporaryDirectory = directory;
  }
  StagedFile(const StagedFile&) = delete;
  StagedFile& operator=(const StagedFile&) = delete;
  ~StagedFile() {
    std::error_code ignoredError;
    fs::remove_all(m_temporaryDirectory, ignoredError);
  }

  void write(const Output& output) {
    const char* mode = fs::path(m_path).extension() == ".gz" ? "wb" : "wbT";  // T: transparent, not compressed.
    std::unique_ptr<gzFile_s, int (*)(gzFile)> file(gzopen((m_temporaryDirectory / "new").c_str(), mode), gzclose);
    if (!file) throwWriteError(m_path, std::strerror(errno));
    output.writeContent([&](std::string_view chunk) {
      if (gzfwrite(chunk.data(), 1, chunk.size(), file.get()) != chunk.size())
        throwWriteError(m_path, std::strerror(errno));
      if (pendingSignal != 0) throwWriteError(m_path, "interrupted");
    });
    if (gzclose(file.release()) != Z_OK) throwWriteError(m_path, std::strerror(errno));
  }

  void commit() {
    std::error_code error;
    m_targetExisted = fs::exists(m_target);
    if (m_targetExisted) {
      // The link is for rollBack(). Errors are ignored: a file system without links or permissions can still rename.
      fs::create_hard_link(m_target, m_temporaryDirectory / "old", error);
      fs::permissions(m_temporaryDirectory / "new", fs::status(m_target).permissions(), error);
    }
    fs::rename(m_temporaryDirectory / "new", m_target, error);
    if (error) throwWriteError(m_path, error.message());
    m_isCommitted = true;
  }

  void rollBack() {
    std::error_code ignoredError;
    if (m_isCommitted && m_targetExisted) fs::rename(m_temporaryDirectory / "old", m_target, ignoredError);
    if (m_isCommitted && !m_targetExisted) fs::remove(m_target, ignoredError);
  }

 private:
  std::string m_path;
  fs::path m_target;
  fs::path m_temporaryDirectory;
  bool m_targetExisted = false;
  bool m_isCommitted = false;
};

}  // namespace

void validateOutputPaths(const std::vector<std::string>& outputs, const std::vector<std::string>& inputs) {
  std::vector<fs::path> targets;
  for (const std::string& path : outputs) {
    if (path.empty()) continue;
    if (path == kStandardOutput) {
      if (std::count(outputs.begin(), outputs.end(), path) > 1) throwWriteError(path, "two outputs have this name");
      continue;
    }
    for (const std::string& input : inputs) {
      if (isSameFile(path, input)) throwWriteError(path, "it is an input; choose another name");
    }
    if (fs::exists(path)) {
      if (!fs::is_regular_file(path)) throwWriteError(path, "it is not a regular file");
      if (isSameFile(path, "/dev/stdout") || isSameFile(path, "/dev/stderr"))
        throwWriteError(path, "messages go there");
      if (access(path.c_str(), W_OK) != 0) throwWriteError(path, std::strerror(errno));
    }
    const fs::path target = resolveTarget(path);
    for (const fs::path& other : targets) {
      if (target == other) throwWriteError(path, "two outputs have this name");
    }
    const StagedFile writeProbe(path);
    targets.push_back(target);
  }
}

void writeAtomically(const std::vector<Output>& outputs) {
  const DeferredSignals deferred;
  std::list<StagedFile> files;
  for (const Output& output : outputs) {
    if (!output.path.empty() && output.path != kStandardOutput) files.emplace_back(output.path).write(output);
  }
  // Standard output cannot be rolled back, so it is written after every file is staged.
  for (const Output& output : outputs) {
    if (output.path != kStandardOutput) continue;
    output.writeContent([&](std::string_view chunk) {
      if (std::fwrite(chunk.data(), 1, chunk.size(), stdout) != chunk.size())
        throwWriteError(output.path, std::strerror(errno));
      if (pendingSignal != 0) throwWriteError(output.path, "interrupted");
    });
    if (std::fflush(stdout) != 0) throwWriteError(output.path, std::strerror(errno));
  }
  try {
    for (StagedFile& file : files) file.commit();
  } catch (const std::exception&) {
    for (StagedFile& file : files) file.rollBack();
    throw;
  }
}

}  // namespace mtx
