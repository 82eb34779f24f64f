// SPDX-License-Identifier: MPL-2.0

#include <unsupported/Eigen/SparseExtra>

#include "Sections.h"
#include "Table.h"
#include "Timing.h"
#include "support/matrix_market/Reader.h"

namespace bench {

void benchReader(const Inputs& inputs) {
  Table table("Reading a Matrix Market file (ms)", {"Eigen::loadMarket", "ours", "vs Eigen*"});
  const auto compareReaders = [&](const std::string& name, const Matrix& A) {
    const std::string path = BENCH_CACHE_DIR "/reader.mtx";
    Eigen::saveMarket(A, path);
    Matrix eigenMatrix, ourMatrix;
    const double eigenSeconds = measureMinSeconds([&] { Eigen::loadMarket(eigenMatrix, path); });
    const double ourSeconds = measureMinSeconds([&] { matrix_market::read(path).swap(ourMatrix); });
    std::remove(path.c_str());
    verify(ourMatrix.isApprox(A, 1e-15) && eigenMatrix.isApprox(A, 1e-15), name + ": reading");
    table.addRow(name, {1e3 * eigenSeconds, 1e3 * ourSeconds, eigenSeconds / ourSeconds});
  };
  if (inputs.isSelected("block")) compareReaders("block", makePoissonMatrix("block", "0.028"));
  if (inputs.isSelected("plate")) compareReaders("plate", makePoissonMatrix("plate", "0.0018"));
}

}  // namespace bench
